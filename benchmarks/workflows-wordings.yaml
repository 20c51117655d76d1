kind: workflows
description: Workflows tested on wordings that were never learned from.
unseen: wordings
