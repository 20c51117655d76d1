#!/bin/sh
# Does evolution beat the hand-built design that was best on search tasks?
. studies/common.sh

# The confirmation: 800 sealed tasks over 8 learning streams. It succeeds if the 95% interval against the best seed lies
# at or above +5 points, or if that for tokens lies at or below 0.7 times and that for success at or above -3 points.
run contest-changing evolve workflows-changing --recipe studies/recipes/contest.yaml --repeats 8 --test-tasks 800
