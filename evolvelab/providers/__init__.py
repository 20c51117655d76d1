"""Genotypes, their components, and the memory that runs them."""
