"""A step's call or a service's reply in, its parts out. Nothing here judges."""
