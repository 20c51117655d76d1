format: 1
name: synapse
description: The three nearest whole demonstrations, with their observations cut down.
source: Synapse, arXiv 2306.07863
departures:
  - The demonstrations are the agent's own successes and corrections, keyed by the request alone.
  - Observations are cut to their first characters, not to chosen page elements.
banks:
  - encode: {use: trace, thoughts: false, observations: 100}
    store: {use: table}
    retrieve: [{use: rank, k: 3}]
    manage: []
