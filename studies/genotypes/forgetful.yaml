format: 1
name: forgetful
description: Plain retrieval with one defect. Its store keeps only the four newest records.
banks:
  - encode: {use: trace}
    store: {use: table, capacity: 4}
    retrieve: [{use: rank, k: 3}]
    manage: []
