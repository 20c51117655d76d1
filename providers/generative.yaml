format: 1
name: generative
description: A stream of rated episodes, recalled by relevance, recency and importance, with periodic reflection.
source: Generative Agents, arXiv 2304.03442
departures:
  - >-
    A record is an episode, not an observation, and time is counted in tasks: 0.995 a task halves in 138.
  - >-
    The three signals keep their own scales from 0 to 1, and rank the 32 most relevant records. Five are served, not
    30.
  - A reflection is one call over the latest records, with no separate questions.
banks:
  - encode: {use: distill, form: rating, outcomes: all}
    store: {use: table}
    retrieve: [{use: rank, k: 5, dense: 1, recency: 1, importance: 1, since: used, half_life: 138}]
    manage: [{use: reflect, threshold: 150}]
