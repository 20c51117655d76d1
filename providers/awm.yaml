format: 1
name: awm
description: One text of recurring workflows with variables, induced from successes and shown whole.
source: Agent Workflow Memory, arXiv 2409.07429 (online)
departures:
  - There is one text for all tasks, not one for each website.
  - Each induction sees the text so far, the new batch and the 16 episodes before it, not every episode.
banks:
  - encode:
      use: revise
      output: rewrite
      window: 16
      words: 500
      prompt: |-
        Write the steps that these tasks share as a general workflow.

        You keep the list of workflows for an agent. Rewrite it whole. A workflow is a routine of at least two steps
        that recurs, with a line on when to use it, and no two overlap. Put a named variable in braces for each value
        that changes between tasks, and keep values that never change. Keep earlier workflows unless an episode
        contradicts them.
    store: {use: document}
    retrieve: [{use: all, budget: 1000}]
    manage: []
