format: 1
name: evolver
description: Guiding and cautionary principles with their examples, merged when alike and dropped when they fail.
source: EvolveR, arXiv 2510.16079
departures:
  - >-
    There is no reinforcement learning and there are no triples. Recall is at the start, not by a search action.
banks:
  - encode: {use: distill, form: principle, outcomes: all, key: text, words: 40}
    store: {use: table}
    retrieve:
      - {use: rank, k: 3}
      - {use: expand, follow: examples}
    manage:
      - {use: merge, similarity: 0.85, confirm: true}
      - {use: prune, by: quality, floor: 0.3}
