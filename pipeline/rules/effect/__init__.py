"""Whether a rule did anything: a comparison in time, not an experiment."""
