#!/bin/sh
# Designers at equal episodes, a search of ten generations, and the standard recipe against the paper's.
. studies/common.sh

# Every search starts from trace. Their champions share one test at the end, so their own have a single task.
start="--from trace --test-tasks 1"

# recipe NAME LEARN_TASKS: the bundled one, for children that call no model. LEARN_TASKS sizes only the test.
recipe() {
    { grep -v '^learn_tasks:' "evolver/$1.yaml"; printf 'learn_tasks: %s\nmemory_calls: 0\n' "$2"; } > "runs/$1.yaml"
    run "$1" evolve $start --recipe "runs/$1.yaml" --feedback correction --designer rules
    champion "$1"
}
recipe paper 10
recipe standard 60
first_leader=$(python studies/generations.py runs/standard | awk -F ' [|] ' '$1 == "| 1" { print $4 }')
champion standard standard-1 --candidate "$first_leader"

# designer NAME DESIGNER. Status 3 says that the cap was reached.
designer() {
    [ -e "runs/champions/$1.yaml" ] && return
    run "$1" evolve $start --designer "$2" --generations 10 --max-episodes 240 || [ $? = 3 ]
    champion "$1"
}
designer rules rules
designer random random
designer 1.7B local:HuggingFaceTB/SmolLM2-1.7B-Instruct
designer 135M local:HuggingFaceTB/SmolLM2-135M-Instruct

evolvelab resume runs/135M --max-episodes 2000
champion 135M 135M-10

# No search has met these house rules.
run searches-test compare workflows-house --test-tasks 96 $(each trace runs/champions/*.yaml)
