"""Methods that are written in R."""
