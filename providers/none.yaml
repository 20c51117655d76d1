format: 1
name: none
description: No memory. The control that every gain is measured against.
source: EvolveLab
banks: []
