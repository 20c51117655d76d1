# Sourced by each study. Run them from the repository's root; one that was cut short goes on when run again.
set -eu

# run NAME COMMAND [OPTION]... makes runs/NAME, or resumes it.
run() {
    folder="runs/$1"
    shift
    if [ -e "$folder/run.db" ]; then evolvelab resume "$folder"; else evolvelab "$@" --out "$folder"; fi
}

# Prints a --provider option for each name.
each() { printf -- '--provider %s ' "$@"; }

# champion RUN [NAME] saves a run's champion as the genotype runs/champions/NAME.yaml.
champion() {
    file="runs/champions/${2:-$1}.yaml"
    [ -e "$file" ] && return
    evolvelab export "runs/$1" --to "$file"
    sed -i.bak "s/^name: .*/name: ${2:-$1}/" "$file"
}
