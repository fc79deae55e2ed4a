"""Connects agents to thrice: their settings, the service's side of their hooks, and MCP."""
