"""Publishes what an agent framework does. Each module needs its framework, which is an extra."""
