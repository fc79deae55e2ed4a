"""Keeping Redis and the archive in step, and moving data between them."""
