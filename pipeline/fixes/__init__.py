"""The steps after a failure in; the tries, and the remedy that they support, out."""
