format: 1
name: legomem-queryrewrite
description: LEGOMem in which a plan drafted beforehand searches each agent's subtasks.
source: LEGOMem, arXiv 2510.04851
departures:
  - >-
    Subtasks and their steps are cut from the trajectory by code; the model writes only the plan and the reflection.
  - >-
    It learns as tasks arrive, and from corrections where there are any, not only offline from successes.
  - >-
    The draft is made at the first delegation and names no agents: every step searches each agent's subtasks.
  - A lone agent gets the three best subtasks of any app, then the whole tasks.
banks:
  - encode: {use: trace, unit: subtask, outcomes: success}
    store: {use: table}
    retrieve:
      - {use: rewrite, into: plan, examples: 5}
      - {use: rank, k: 3, placement: agents, budget: 500}
    manage: []
  - encode: {use: distill, form: plan, example: true, outcomes: success}
    store: {use: table}
    retrieve: [{use: rank, k: 5, query: task, placement: orchestrator, budget: 1200}]
    manage: []
