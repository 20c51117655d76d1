"""Design: from a parent and its diagnosis to children that are worth their episodes."""

from evolvelab.evolver.design.children import design

__all__ = ["design"]
