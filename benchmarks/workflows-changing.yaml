kind: workflows
description: Workflows in which half of the house rules change halfway through learning.
change_at: 0.5
change_share: 0.5
