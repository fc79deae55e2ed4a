"""Successful episodes in; the examples worth imitating out."""
