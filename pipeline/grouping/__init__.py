"""Records in, patterns out: counting them, merging and splitting."""
