"""The machine that an agent runs on: thrice's folders, the checkout and its project."""
