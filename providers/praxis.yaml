format: 1
name: praxis
description: Single steps, recalled before each action by the likeness of the state and then of the goal.
source: >-
  PRAXIS, arXiv 2511.22074; its formula follows someone else's account, and was not checked in the paper
departures:
  - A state is the set of words in the latest observation. Two empty states match fully.
  - States are compared among the 64 steps nearest by goal and the 64 nearest by words, not among all.
  - The values of k and the floor are ours.
banks:
  - encode: {use: trace, unit: step}
    store: {use: table}
    retrieve: [{use: state_match, k: 5, floor: 0.3}]
    manage: []
