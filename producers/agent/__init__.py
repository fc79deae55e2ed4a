"""An agent that learns from examples, and the parts that other agents can borrow."""
