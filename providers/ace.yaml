format: 1
name: ace
description: A playbook of bullets that grows by small additions and votes, and is never rewritten.
source: Agentic Context Engineering, arXiv 2510.04618
departures:
  - One call both reflects and curates, with no re-answering, and the bullets have no sections.
  - Helpful and harmful marks make one count. The playbook is cut to 1,500 tokens, best first.
banks:
  - encode:
      use: revise
      output: operations
      outcomes: all
      pairs: false
      group: 1
      edits: false
      cap: 200
      prompt: |-
        Write a short tip that this episode teaches.

        You keep a numbered playbook for an agent. AGREE with each bullet that helped in this episode and REMOVE each
        that misled. Then ADD (with rule 0) only what the playbook lacks: a strategy, a formula or a mistake to avoid.
    store: {use: table}
    retrieve: [{use: all, by: votes, limit: 200, budget: 1500}]
    manage: []
