"""Rules in, instruction files out; and people's edits of those files back in."""
