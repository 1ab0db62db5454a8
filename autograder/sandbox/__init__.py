"""Runs a student's code in a process of its own. All that comes back is untrusted."""
