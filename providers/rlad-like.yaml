format: 1
name: rlad-like
description: Past solutions picked to differ from each other, turned into three different approaches.
source: Our component in the style of RLAD, arXiv 2510.02263
departures:
  - RLAD trains its models and is not a memory, so this does not reproduce it.
  - One attempt sees all the approaches; they are not shared out among attempts.
banks:
  - encode: {use: trace}
    store: {use: table}
    retrieve:
      - {use: rank, k: 3, diversity: 0.5}
      - use: compose
        parts: 3
        words: 50
        prompt: |-
          Write different ways to approach this task.

          Each is a short hint drawn from the memories, and unlike the others. None gives away the answer.
    manage: []
