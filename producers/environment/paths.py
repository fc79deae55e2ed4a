"""Where things are: the data folder, the download cache and the running stack.

Hooks import this on every call, so it uses only what a bare Python has loaded already.
"""

import os
import sys


def home() -> str:
    """The data folder."""
    if chosen := os.environ.get("THRICE_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    return _user_folder("XDG_DATA_HOME", "~/.local/share", "~/Library/Application Support")


def cache() -> str:
    """The folder for downloads, shared by every data folder."""
    return _user_folder("XDG_CACHE_HOME", "~/.cache", "~/Library/Caches")


def _user_folder(variable: str, linux: str, mac: str) -> str:
    base = os.environ.get(variable) or (mac if sys.platform == "darwin" else linux)
    return os.path.join(os.path.abspath(os.path.expanduser(base)), "thrice")


def spool() -> str:
    """Where events wait on disk while the stack is away."""
    return os.path.join(home(), "spool")


def sockets() -> str:
    """The private folder of the embedded stack's sockets.

    A socket's path is limited to about 100 bytes, so a deep data folder gets a short stand-in. So
    does one whose name could not be spelled in a URL.
    """
    folder = os.path.join(os.path.realpath(home()), "run")
    if len(os.fsencode(folder)) <= 85 and not any(sign in folder for sign in "?#%\t\r\n"):
        return folder
    import hashlib

    short = f"/tmp/thrice-{os.getuid()}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}"
    if os.path.lexists(short) and os.lstat(short).st_uid != os.getuid():
        raise PermissionError(f"{short} belongs to another user; choose a shorter THRICE_HOME")
    return short


def service_socket() -> str:
    """The embedded stack's HTTP service, for its owner alone."""
    return os.path.join(sockets(), "http.sock")


def redis_url() -> str:
    return os.environ.get("THRICE_REDIS_URL") or f"unix://{sockets()}/redis.sock"


def service_url() -> str:
    """The address of a remote service, or an empty string."""
    return os.environ.get("THRICE_URL", "")


def is_embedded() -> bool:
    """Whether commands are to run a stack of their own, since no other is named."""
    return not (service_url() or os.environ.get("THRICE_REDIS_URL"))
