"""Statistics as plain functions of arrays. Nothing here knows of a run or a file."""
