"""The daily or weekly review, and the repeated work that could become a skill."""
