"""The embedded stack: every role, and Redis, under one supervisor on one machine."""
