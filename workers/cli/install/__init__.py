"""`thrice init` and `uninstall`: thrice's entries in agents' settings."""
