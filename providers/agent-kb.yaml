format: 1
name: agent-kb
description: Planning and experience notes, found by a rewritten hybrid search and turned into two-part advice.
source: Agent-KB, arXiv 2507.06229, with the parameters of MemEvolve's version
departures:
  - A record has two fields, not four, and none is rejected for being short.
  - One call writes both the student's and the teacher's part. There is no disagreement gate.
  - Shared words are scored by set overlap, not TF-IDF.
banks:
  - encode: {use: distill, form: notes}
    store: {use: table}
    retrieve:
      - {use: rewrite, into: terms}
      - {use: rank, k: 3, dense: 0.5, lexical: 0.5}
      - use: compose
        parts: 2
        prompt: |-
          Write advice for this task: first a plan, then what to watch for.

          The first piece makes two or three suggestions from the memories' planning notes. The second gives two or
          three sentences of caution from their experience notes.
    manage: []
