format: 1
name: flowreasoner-like
description: A plan written for each request, with nothing kept. A real memory should beat this one extra call.
source: Our component in the style of FlowReasoner, arXiv 2504.15257
departures:
  - >-
    FlowReasoner trains a model to design a team for each query and is not a memory, so this does not reproduce it.
banks:
  - encode: {use: nothing}
    store: {use: table}
    retrieve:
      - {use: all, placement: planning}
      - use: compose
        unaided: true
        words: 120
        prompt: |-
          Write a short plan for this task.

          List the steps in order, say who or what does each, and end with how to check the result.
    manage: []
