"""Components whose logic a model wrote. The code is a gene, so it travels with the genotype; it runs in the sandbox."""
