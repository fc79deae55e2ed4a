"""Work on the stores as a whole: copying, rebuilding and erasing. All of it runs in the keeper."""
