format: 1
name: riva-like
description: Lessons tagged by domain, behind a rewritten search and a gate that may let nothing through.
source: Our approximation of Riva, from figures in arXiv 2512.18746
departures:
  - No code or parameters were published, so every stage and value here is ours.
banks:
  - encode:
      use: distill
      form: lessons
      split: true
      key: text
      prompt: |-
        Write short lessons from this episode for similar tasks.

        Begin each with its domain in square brackets. Say what made the episode work, and leave out names and values
        that belong to this one task.
    store: {use: table, repeat: skip}
    retrieve:
      - {use: rewrite, into: terms}
      - {use: rank, k: 3, dense: 0.5, lexical: 0.5}
      - {use: judge, mode: pick, keep: 3, abstain: true}
      - {use: compose, words: 50}
    manage: []
