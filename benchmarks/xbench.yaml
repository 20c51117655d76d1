# Data: xBench-DeepSearch (github.com/xbench-ai/xbench-evals), MIT. Its authors ask that no plain text go online.
kind: web
description: xBench-DeepSearch's 100 questions in Chinese, answered from the web.
layout: xbench
file: data/DeepSearch-2505.csv
scorer: xbench
source:
  host: github
  repository: xbench-ai/xbench-evals
  revision: 17c562192cc7e62215bfb98b65e9f8806fb95504
  paths:
    - LICENSE
    - data/DeepSearch-2505.csv
  sha256: c26db9fd00b6156b23171e43fc99621a3cc4d8324d2c82b18a08bf35c425d27d
