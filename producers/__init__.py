"""What runs in or beside an agent. The names in `__all__` are thrice's public Python surface.

They are imported on first use, because every hook call imports this package.
"""

TYPE_CHECKING = False  # as in `typing`, which takes longer to import than a hook takes to run
if TYPE_CHECKING:
    from thrice.producers.client.aio import AsyncClient, AsyncEpisode
    from thrice.producers.client.sync import Client, Episode

__all__ = ["AsyncClient", "AsyncEpisode", "Client", "Episode"]

_MODULES = {
    "AsyncClient": "client.aio",
    "AsyncEpisode": "client.aio",
    "Client": "client.sync",
    "Episode": "client.sync",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
