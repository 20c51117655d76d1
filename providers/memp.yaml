format: 1
name: memp
description: A procedure for each solved task, rewritten when it fails and dropped when it keeps failing.
source: Memp, arXiv 2508.06433 (the policy that rewrites)
departures:
  - Three procedures are served, not ten, and a failure rewrites only the nearest of them.
banks:
  - encode: {use: distill, form: workflow, words: 100}
    store: {use: table, repeat: skip}
    retrieve: [{use: rank, k: 3}]
    manage:
      - {use: prune, by: rate, floor: 0.5, uses: 3}
      - {use: repair}
