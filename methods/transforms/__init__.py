"""Steps that come before a classifier: normalisation, batch correction and gene selection."""
