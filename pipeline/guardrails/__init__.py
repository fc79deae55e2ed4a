"""A task, a command or an error in; the lessons that apply out."""
