"""`thrice doctor`: checks of the agents and the stack, then a smoke test."""
