"""Where knowledge is kept. Redis holds what is live, the archive the rest, Qdrant an index."""
