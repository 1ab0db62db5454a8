"""Reads notebooks, and matches a student's cells to the lesson's. Nothing here runs code."""
