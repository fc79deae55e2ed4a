"""Storage. Redis holds the live state, the SQLite archive the history, Qdrant a search index."""
