# Data: OfficeBench (github.com/zlwang-cs/OfficeBench), Apache-2.0.
kind: officebench
description: Office tasks on real documents, split so that no test task shares files with a learning task.
split: folder
keep_flawed: false
source:
  host: github
  repository: zlwang-cs/OfficeBench
  revision: 4434746ed44f03373031c89eb7677ffedd1ee6e4
  paths:
    - LICENSE
    - tasks
  sha256: b4f0cf699fe6e4344f882f39ebfc9454dc2d2e6af85ecf60e200ebb6dcf566c3
