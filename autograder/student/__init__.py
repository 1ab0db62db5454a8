"""The student's commands: opening the lessons, keeping a working copy, and checking work."""
