format: 1
name: legomem-failures
description: LEGOMem that learns from failed attempts too.
banks:
  - encode: {use: distill, form: plan, example: true, outcomes: all}
    store: {use: table}
    retrieve:
      - {use: rank, k: 5, query: task, placement: both, budget: 1200}
      - {use: expand, follow: parts, keep: 3}
    manage: []
