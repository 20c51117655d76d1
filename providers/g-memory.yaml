format: 1
name: g-memory
description: >-
  A graph of tasks searched one hop out, and insights that gain and lose votes with the tasks they serve.
source: G-Memory, arXiv 2506.07398
departures:
  - >-
    Insights are ranked by their likeness to the task, not by supporting tasks, and are revised from each batch.
  - Insights merge when alike, not by clustering every 20 tasks.
  - >-
    A task keeps its transcript and a digest, not a graph of the agents' messages. Failures are not served.
banks:
  - encode: {use: revise, output: operations, outcomes: all, pairs: false, group: 5, cap: 10}
    store: {use: table}
    retrieve: [{use: rank, k: 3, budget: 400}]
    manage:
      - {use: merge, similarity: 0.9}
      - {use: prune, by: votes, reward: 1, penalty: 2}
  - encode: {use: distill, form: digest, example: true}
    store: {use: graph, link: 0.7, neighbours: 10}
    retrieve:
      - {use: rank, k: 1}
      - {use: expand, follow: edges, hops: 1, keep: 2}
      - {use: judge, mode: rate, keep: 1, candidates: 2}
    manage: []
