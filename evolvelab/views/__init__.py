"""Dashboard, tables and report. They read the journal and nothing else."""
