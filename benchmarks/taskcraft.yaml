# Data: TaskCraft (huggingface.co/datasets/PersonalAILab/TaskCraft), MIT. No commit or digest is pinned.
kind: web
description: Synthetic research questions that take one or more steps with tools.
layout: taskcraft
file: pure_qa.jsonl
scorer: judge
source:
  host: huggingface
  repository: PersonalAILab/TaskCraft
  paths:
    - pure_qa.jsonl
