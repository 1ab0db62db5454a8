"""From a download to submitted/: unpack it, read its layout, and tell whose each file is."""
