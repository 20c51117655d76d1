# TextWorldExpress, by Peter Jansen and Marc-Alexandre Côté (Apache-2.0).
kind: textworld
description: Short text games from TextWorldExpress, with a choice among listed commands at each step.
learn_tasks: 40
test_tasks: 15
games:
  coin:
    settings: {numLocations: 3, includeDoors: 0, numDistractorItems: 2}
    max_steps: 4
  twc:
    settings: {numLocations: 1, numItemsToPutAway: 1, includeDoors: 0}
    max_steps: 5
  arithmetic:
    max_steps: 6
  simonsays:
    settings: {gameLength: 3, numDistractors: 3, memorization: 0}
    max_steps: 3
