format: 1
name: legomem-planning
description: LEGOMem that serves the task agents, and the orchestrator for its first plan only.
banks:
  - encode: {use: distill, form: plan, example: true, outcomes: success}
    store: {use: table}
    retrieve:
      - {use: rank, k: 5, query: task, placement: planning, budget: 1200}
      - {use: expand, follow: parts, keep: 3}
    manage: []
