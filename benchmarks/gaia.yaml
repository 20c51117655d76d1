# Data: GAIA (huggingface.co/datasets/gaia-benchmark/GAIA). Gated: it may not be shared.
kind: web
description: GAIA's validation questions, answered from the web and from attached files.
layout: gaia
file: 2023/validation/metadata.jsonl
scorer: gaia
source:
  host: huggingface
  repository: gaia-benchmark/GAIA
  revision: 897f2dfbb5c952b5c3c1509e648381f9c7b70316
  paths:
    - 2023/validation
  gated: >-
    Accept its terms at https://huggingface.co/datasets/gaia-benchmark/GAIA, sign in with `hf auth login`, run
    `hf download gaia-benchmark/GAIA --repo-type dataset --revision 897f2dfbb5c952b5c3c1509e648381f9c7b70316
    --include "2023/validation/*" --local-dir gaia-data`, and then pass `--data gaia-data`.
