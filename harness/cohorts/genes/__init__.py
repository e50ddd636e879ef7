"""Naming the gene that each column measures."""
