"""Builds the course's static site with Sphinx. This is for development, and is not in the wheel."""
