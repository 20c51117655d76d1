format: 1
name: expel
description: Rules that are voted up and down by comparing failures with successes, and the nearest successes.
source: ExpeL, arXiv 2308.10144
departures:
  - >-
    It learns after each batch, against the rules as they stood before it, not once offline. Successes are grouped in
    order, not at random.
  - A failure and its correction form a pair too, as well as a failure and its retry.
  - >-
    It serves three examples (the paper, two to six), and keeps a task's latest success, not its shortest.
banks:
  - encode: {use: revise, output: operations, pairs: true, group: 8}
    store: {use: table}
    retrieve: [{use: all, by: votes}]
    manage: [{use: prune, by: votes}]
  - encode: {use: trace, outcomes: success}
    store: {use: table, repeat: replace}
    retrieve: [{use: rank, k: 3}]
    manage: []
