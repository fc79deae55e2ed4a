"""The Markdown journal of records, in agent-failure-loop's layout."""
