format: 1
name: lightweight
description: A short list of lessons turned into advice at the start, and working notes during the task.
source: Lightweight, from MemEvolve (arXiv 2512.18746) and its code
departures:
  - >-
    Long-term advice is on; the published configuration turns it off. There is one list, with no seed lessons.
  - Picking lessons and writing advice are two calls. Overflow is cut by code, not by a call.
  - Working notes are shown at every step, since an agent here keeps no earlier recall.
banks:
  - encode: {use: distill, form: lessons, items: 4, split: true, key: text}
    store: {use: table, repeat: skip}
    retrieve:
      - {use: all, by: quality}
      - {use: judge, mode: pick, keep: 3}
      - {use: compose}
    manage: [{use: prune, by: size, cap: 30, buffer: 20}]
  - encode: {use: nothing}
    store: {use: table}
    retrieve: [{use: working, cap: 15, budget: 400}]
    manage: []
