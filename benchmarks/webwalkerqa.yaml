# Data: WebWalkerQA (huggingface.co/datasets/callanwu/WebWalkerQA), Apache-2.0. No commit or digest is pinned.
kind: web
description: Questions in English and Chinese, answered by walking a website from its first page.
layout: webwalkerqa
file: data/main-00000-of-00001.jsonl
scorer: judge
source:
  host: huggingface
  repository: callanwu/WebWalkerQA
  paths:
    - data/main-00000-of-00001.jsonl
