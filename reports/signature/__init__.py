"""The pages of a signature and of its validation."""
