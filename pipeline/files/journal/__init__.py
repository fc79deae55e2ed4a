"""Records in, agent-failure-loop's Markdown journal out; and hand-written entries back in."""
