"""Patterns, rules and episodes in; reports for people, as data and as Markdown, out."""
