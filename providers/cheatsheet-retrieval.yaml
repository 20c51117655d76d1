format: 1
name: cheatsheet-retrieval
description: A sheet written anew for each task from the nearest past answers and the sheet before.
source: Dynamic Cheatsheet, arXiv 2504.07952 (retrieval and synthesis)
departures:
  - >-
    The new sheet is stored when its episode is taken in, so a frozen memory keeps its last one. It holds 400 words.
  - Failed attempts are marked as such.
banks:
  - encode: {use: trace, outcomes: all, corrections: false}
    store: {use: table}
    retrieve:
      - {use: rank, k: 3}
      - use: compose
        words: 400
        write_back: true
        prompt: |-
          Write a short cheatsheet for this task.

          Start from your earlier advice, keep what is of general use in it, and add the methods from the memories
          that bear on this task. Whatever you leave out is lost.
    manage: []
