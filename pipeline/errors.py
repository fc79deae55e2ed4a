"""The two ways in which a request ends badly. Both messages are written for people."""


class Refused(Exception):
    """The request is wrong, and asking again will not help."""


class Unavailable(Exception):
    """Something that the request needs is away. It may work later."""
