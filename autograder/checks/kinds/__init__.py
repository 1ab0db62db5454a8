"""The public checks, with a file for each family of answers."""
