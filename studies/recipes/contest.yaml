format: 1
description: Evolution against hand-built designs, with a large test that is dealt out to the learning streams.
seeds: [trace, synapse, voyager, legomem, expel]
generations: 3
experience: 64
search_tasks: 48
learn_tasks: 64
deal_test: true
batch: 8
memory_calls: 0
probes: 3
