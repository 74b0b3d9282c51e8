"""The `rcplus` commands, one a file."""
