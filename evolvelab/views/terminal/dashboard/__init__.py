"""The live dashboard. Its panels are lists of lines, which cost a fraction of what rich's tables do."""

from evolvelab.views.terminal.dashboard.layout import Dashboard

__all__ = ["Dashboard"]
