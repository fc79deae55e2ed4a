"""What an operator runs: jobs, the processes that carry them, the service and the command line."""
