"""What people keep asking for, and the suggestions that are made of it."""
