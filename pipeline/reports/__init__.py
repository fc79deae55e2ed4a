"""Read-only summaries for people."""
