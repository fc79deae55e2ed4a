"""The steps after a failure in; each retry, and the remedy that the retries support, out."""
