format: 1
description: The default with a hosted model. Shared experience and racing keep the number of episodes down.
seeds: [legomem, expel, voyager, trace]
generations: 3
survivors: 1
children: 3
patience: 3
experience: 60
search_tasks: 80
learn_tasks: 80
test_tasks: 200
batch: 20 # large enough to keep 32 calls in flight
grace: 20 # on top of the shared experience
