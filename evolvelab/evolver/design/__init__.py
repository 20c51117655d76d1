"""Design: from a parent and its diagnosis to children that are worth their episodes.

`children` hands a `brief` to one of the `designers`, and keeps those of its `proposals` that pass the `gate`.
"""

from evolvelab.evolver.design.children import design

__all__ = ["design"]
