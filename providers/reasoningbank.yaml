format: 1
name: reasoningbank
description: Up to three lessons from every success and failure; a task gets those of the nearest past task.
source: ReasoningBank, github.com/google-research/reasoning-bank
departures:
  - A lesson is one text, with no separate title and description, and one prompt covers both outcomes.
  - The outcome is the run's feedback. There is no contrast between parallel attempts.
banks:
  - encode: {use: distill, form: lessons, items: 3, outcomes: all}
    store: {use: table}
    retrieve:
      - {use: rank, k: 1, order: best_first}
      - {use: expand, follow: parts}
    manage: []
