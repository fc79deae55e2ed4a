"""Records, patterns and rules in; the journal, summaries and rule files of a checkout out."""
