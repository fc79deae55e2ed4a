"""The processes: each role, and the embedded stack that runs them all on one machine."""
