"""The ways in which a request ends badly. Their messages are written for people."""


class InvalidRequest(Exception):
    """The request is wrong, and asking again will not help."""


class Outdated(InvalidRequest):
    """What the request is about has changed since its sender read it."""


class Unavailable(Exception):
    """A service that the request needs cannot be reached. It may work later."""


class Overloaded(Unavailable):
    """Too much work waits already. The caller should keep what it has, and slow down."""
