kind: workflows
description: Workflows tested on pairs of requests that were only learned one at a time.
unseen: combinations
