"""A reviewer's questions: clinical covariates, published signatures, random genes and subgroups."""
