"""What `thrice learn` does: find files, keep repositories apart, and tell what came of it."""
