#!/bin/sh
# LEGOMem on the team agent: its variants and placements, with failures learned from, and online.
. studies/common.sh

size="--agent team --learn-tasks 32 --test-tasks 24"
run team compare $size $(each legomem legomem-dynamic legomem-queryrewrite studies/genotypes/legomem-*.yaml)
run team-online compare $size --provider legomem --online
