#!/bin/sh
# The main providers on snips, and evolution against the best of them. Options, such as --data DIR, are passed on.
. studies/common.sh

size="--learn-tasks 42 --test-tasks 42"
run snips compare snips "$@" $size $(each trace voyager legomem expel)
run contest-snips evolve snips "$@" $size --from trace --from voyager --from legomem
