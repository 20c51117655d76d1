#!/bin/sh
# The main providers on snips, and evolution against the best of them. Options, such as --data DIR, are passed on.
. studies/common.sh

run snips compare snips "$@" --learn-tasks 42 --test-tasks 42 $(each trace voyager legomem expel)
run contest-snips evolve snips "$@" --from trace --from voyager --from legomem --test-tasks 98
