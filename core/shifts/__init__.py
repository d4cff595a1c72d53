"""Clades whose rate stands out, found by looking at all of them."""
