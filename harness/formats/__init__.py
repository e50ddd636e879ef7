"""From the bytes of a file to a table of numbers, with one reader for each format."""
