"""The command line: one module for each command, which calls the API and prints."""
