"""From tables to a collection of studies."""
