"""A course folder: its settings, its lessons, and the kit that is made from them."""
