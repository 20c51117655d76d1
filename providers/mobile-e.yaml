format: 1
name: mobile-e
description: One sheet of general tips, and shortcuts that perform several actions in one call.
source: Mobile-Agent-E, arXiv 2501.11733
departures:
  - The tips are rewritten once for each batch, and are always shown whole.
  - Shortcuts are narrowed to the task by search, not by the model, and are recalled once per task.
  - A shortcut covers one whole solved task, and is kept only if a replay repeats it. Its precondition is not checked.
  - With a small model, or when the model's shortcut fails, rules derive it.
banks:
  - encode:
      use: revise
      output: rewrite
      outcomes: all
      prompt: >-
        Write general tips for doing tasks like these. You keep one list of tips for an agent. Rewrite it whole: keep
        the tips that still hold, add what the episodes teach, above all their errors, and leave out single tasks.
    store: {use: document}
    retrieve: [{use: all, budget: 400}]
    manage: []
  - encode: {use: skill, form: macro}
    store: {use: table, repeat: skip}
    retrieve: [{use: rank, k: 3}]
    manage: []
