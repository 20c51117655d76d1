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

# champion RUN [NAME [OPTION]...] saves a run's champion as the genotype runs/champions/NAME.yaml.
champion() {
    folder="runs/$1"
    [ $# = 1 ] || shift
    name=$1
    shift
    file="runs/champions/$name.yaml"
    [ -e "$file" ] && return
    evolvelab export "$folder" --to "$file" "$@"
    sed -i.bak "s/^name: .*/name: $name/" "$file"
}
