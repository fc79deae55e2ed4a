"""`N-name.sql` makes format N of the archive from the one before. A released one never changes."""
