format: 1
name: legomem-agents
description: LEGOMem that serves only the task agents.
banks:
  - encode: {use: distill, form: plan, example: true, outcomes: success}
    store: {use: table}
    retrieve:
      - {use: rank, k: 5, query: task, placement: agents, budget: 1200}
      - {use: expand, follow: parts, keep: 3}
    manage: []
