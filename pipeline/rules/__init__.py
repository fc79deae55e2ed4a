"""A pattern in; whether it earns a rule, in which words, and with what effect out."""
