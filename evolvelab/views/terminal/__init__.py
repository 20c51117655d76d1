"""A run in the terminal: the dashboard, log lines, the closing result and the pages of `show`."""
