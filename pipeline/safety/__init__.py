"""Untrusted text in; text that is safe to show, or the reason why it is not, out."""
