"""The cross-study linear discriminant, and the gene panel that is built on it."""
