format: 1
name: cerebra
description: A graph of lessons, condensed into brief advice at every step, beside a library of callable functions.
source: MemEvolve, arXiv 2512.18746 (the evolved provider `cerebra_fusion_memory` in its code)
departures:
  - One kind of lesson stands for its summaries, patterns, playbooks and checklists, and the graph starts empty.
  - Lessons merge as they arrive, not every 50 successes.
  - Success is counted for lessons, not edges. A failing lesson loses its edges, and weights are not tuned.
  - Advice is written from a single lesson too, and has the same length at the start and in the middle of a task.
  - Functions are verified by replay, run in the sandbox, and are recalled once per task.
banks:
  - encode: {use: distill, form: lessons, items: 8, split: true, key: text}
    store: {use: graph, repeat: skip, link: 0.75, same_task: true}
    retrieve:
      - {use: rewrite, into: terms}
      - {use: rank, k: 3, dense: 0.8, lexical: 0.2, when: always}
      - {use: expand, follow: edges, fan_out: 3, decay: 0.7, keep: 3, floor: 0.22}
      - {use: compose, words: 50, abstain: true}
    manage:
      - {use: merge, similarity: 0.7}
      - {use: prune, by: rate, floor: 0.2, uses: 10, target: edges}
  - encode: {use: skill, form: code}
    store: {use: table, repeat: skip}
    retrieve:
      - {use: rank, k: 3}
      - {use: judge, mode: pick, keep: 2}
    manage: []
