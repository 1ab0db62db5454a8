"""A course folder and its lessons: making it, releasing it, and opening it."""
