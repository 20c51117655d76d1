format: 1
name: legomem-dynamic
description: LEGOMem in which each delegation searches that agent's own subtasks.
source: LEGOMem, arXiv 2510.04851
departures:
  - >-
    Subtasks and their steps are cut from the trajectory by code; the model writes only the plan and the reflection.
  - >-
    It learns as tasks arrive, and from corrections where there are any, not only offline from successes.
  - A lone agent gets the three nearest subtasks of any app, then the whole tasks.
banks:
  - encode: {use: trace, unit: subtask, outcomes: success}
    store: {use: table}
    retrieve: [{use: rank, k: 3, query: subtask, placement: agents, budget: 500}]
    manage: []
  - encode: {use: distill, form: plan, example: true, outcomes: success}
    store: {use: table}
    retrieve: [{use: rank, k: 5, query: task, placement: orchestrator, budget: 1200}]
    manage: []
