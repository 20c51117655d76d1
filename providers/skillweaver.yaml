format: 1
name: skillweaver
description: A library of tested functions, from which the model picks those that the agent may call.
source: SkillWeaver, arXiv 2504.07079
departures:
  - Skills come from the run's own solved tasks. There is no exploration and no invented practice task.
  - A function is tested by replaying its episode, not by running it on the live site.
  - With a small model, or when the model's code fails, rules derive the function.
  - The model picks from the 30 nearest functions, not from the whole library, and only when there are more than 3.
banks:
  - encode: {use: skill, form: code, repairs: 2, failed: hide}
    store: {use: table, repeat: replace}
    retrieve:
      - {use: rank, k: 30, budget: 1000}
      - {use: judge, mode: pick, keep: 3}
    manage: []
