"""Which edits are likely to help, judged with no episode and no model call."""
