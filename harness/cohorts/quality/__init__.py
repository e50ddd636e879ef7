"""Whether studies are fit to combine, and which samples appear twice."""
