"""Prose in, comparisons out: its terms, its concepts, and whether two sentences agree."""
