kind: workflows
description: The same requests as workflows, in an office with other house rules.
house: 1
