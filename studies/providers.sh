#!/bin/sh
# Every provider on workflows. The runs share their tasks, and go from the cheapest designs to the dearest.
. studies/common.sh

size="--learn-tasks 24 --test-tasks 24"
run providers-1 compare $size $(each trace voyager expel legomem legomem-dynamic legomem-queryrewrite)
run providers-2 compare $size $(each synapse praxis dilu awm cheatsheet mobile-e skillweaver)
run providers-3 compare $size $(each ace memp reasoningbank generative evolver)
run providers-4 compare $size $(each cheatsheet-retrieval flowreasoner-like rlad-like agent-kb g-memory riva-like)
run providers-5 compare $size $(each lightweight cerebra)
