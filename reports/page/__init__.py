"""The blocks that pages are made of, and how they become HTML, LaTeX and plain text."""
