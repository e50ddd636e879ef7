"""Downloading cohorts. Nothing else in crossstudy touches the network."""
