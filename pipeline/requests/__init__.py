"""Conversations in; the requests that people repeat, worded as suggested rules, out."""
