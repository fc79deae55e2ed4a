"""The files that thrice writes into a checkout."""
