"""Marks and feedback, in the forms that other systems take."""
