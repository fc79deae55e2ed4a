"""Events in; failure records, patterns, rules and examples out, with the stores that keep them."""
