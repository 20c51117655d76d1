format: 1
name: dilu
description: The nearest past decisions before each action, and corrected reasoning after a failure.
source: DiLu, arXiv 2309.16292
departures:
  - >-
    Every decision of a success is kept, not every fifth, since tasks here are short. There are no seed memories.
  - Corrections need no human's approval, and are kept in a bank of their own.
banks:
  - encode: {use: distill, form: correction, outcomes: failure, corrections: false}
    store: {use: table, repeat: replace}
    retrieve: [{use: rank, k: 1, query: state, when: steps, floor: 0.5, budget: 200}]
    manage: []
  - encode: {use: trace, unit: step, key: state}
    store: {use: table, repeat: replace}
    retrieve: [{use: rank, k: 3, query: state, when: steps}]
    manage: []
