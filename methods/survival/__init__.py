"""Estimators for time to event. `predict` gives a risk score: higher means an earlier event."""
