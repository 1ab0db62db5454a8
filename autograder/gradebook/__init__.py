"""Stores marks in nbgrader's gradebook, and works out each student's total."""
