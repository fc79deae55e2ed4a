"""A step's call or a service's reply in; its commands, arguments and message out."""
