"""The ideas that every other part of the harness is written in."""
