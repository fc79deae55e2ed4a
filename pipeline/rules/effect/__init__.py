"""The episodes before and after a rule in; a verdict on whether its mistake became rarer out."""
