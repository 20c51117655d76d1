format: 1
name: legomem
description: Whole tasks for the orchestrator, and the subtasks inside those for each task agent.
source: LEGOMem, arXiv 2510.04851
departures:
  - >-
    Subtasks and their steps are cut from the trajectory by code; the model writes only the plan and the reflection.
  - >-
    It learns as tasks arrive, and from corrections where there are any, not only offline from successes.
  - >-
    A task agent's three subtasks are the first in the order of their tasks. A lone agent gets the whole tasks.
banks:
  - encode: {use: distill, form: plan, example: true, outcomes: success}
    store: {use: table}
    retrieve:
      - {use: rank, k: 5, query: task, placement: both, budget: 1200}
      - {use: expand, follow: parts, keep: 3}
    manage: []
