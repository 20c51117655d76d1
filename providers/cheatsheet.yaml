format: 1
name: cheatsheet
description: One sheet, shown whole and rewritten after answering, with no word on what was correct.
source: Dynamic Cheatsheet, arXiv 2504.07952 (cumulative)
departures:
  - It is rewritten once for each batch, and holds 600 words, not 2,000, with no usage counts.
banks:
  - encode: {use: revise, output: rewrite, outcomes: all, corrections: false, labels: false, words: 600}
    store: {use: document}
    retrieve: [{use: all, budget: 1100}]
    manage: []
