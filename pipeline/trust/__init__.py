"""What may be said to an agent, and how other people's text is made inert."""
