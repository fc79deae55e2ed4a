"""A step or a message in; whether it failed, why, and its fingerprint out."""
