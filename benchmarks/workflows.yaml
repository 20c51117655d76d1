kind: workflows
description: Generated office procedures, with house rules that only experience teaches.
seed: 0
house: 0
tasks: 2400
