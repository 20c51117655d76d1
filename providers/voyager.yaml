format: 1
name: voyager
description: A growing library of programs. Each solved task becomes a function that the agent can call as a tool.
source: Voyager, arXiv 2305.16291
departures:
  - The agent acts through tools, so the program is written after the success and checked by replaying that episode.
  - One call writes both the code and its description.
  - With a small model, or when the model's code fails, rules derive the program and the requests describe it.
  - Skills are recalled once per task. There is no curriculum, and no second attempt with the environment's feedback.
banks:
  - encode: {use: skill, form: code}
    store: {use: table, repeat: replace}
    retrieve: [{use: rank, k: 5, budget: 1000}]
    manage: []
