"""The outer loop and the commands. Start at `search.py`.

`evolve`, `compare`, `transfer`, `ablate` and `export` are a module each. A run passes through `planning` and `running`,
then for each generation `diagnosis`, `design` and `selection`, and ends in the `sealed_test`.
"""
