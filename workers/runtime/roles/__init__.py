"""The kinds of process. Each is a function that runs until SIGTERM or SIGINT."""
