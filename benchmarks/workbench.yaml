# Data: WorkBench (Styles et al., arXiv 2405.00823), MIT.
kind: workbench
description: 690 office requests over 27 tools, graded on the state that they leave.
tools: all
source:
  host: github
  repository: olly-styles/WorkBench
  revision: 42f1b6dc18986f47701ca83de2d63dd4f95c59a0
  paths:
    - LICENSE
    - data/processed/analytics_data.csv
    - data/processed/calendar_events.csv
    - data/processed/customer_relationship_manager_data.csv
    - data/processed/emails.csv
    - data/processed/project_tasks.csv
    - data/processed/queries_and_answers/analytics_queries_and_answers.csv
    - data/processed/queries_and_answers/calendar_queries_and_answers.csv
    - data/processed/queries_and_answers/customer_relationship_manager_queries_and_answers.csv
    - data/processed/queries_and_answers/email_queries_and_answers.csv
    - data/processed/queries_and_answers/multi_domain_queries_and_answers.csv
    - data/processed/queries_and_answers/project_management_queries_and_answers.csv
    - data/raw/email_addresses.csv
  sha256: 7444e1de21077cd256f61c72f7d3fa4e55dd4f1c2c65fd2858e64ef0a900d6bc
