"""What runs in or beside an agent. The names in `__all__` are thrice's public Python surface.

They are imported on first use, because every hook call imports this package.
"""

TYPE_CHECKING = False  # as in `typing`, which takes longer to import than a hook takes to run
if TYPE_CHECKING:
    from thrice.producers.agent.llm import ChatModel, ModelError
    from thrice.producers.agent.loop import Agent, Feedback
    from thrice.producers.agent.prompt import render_prompt
    from thrice.producers.client.aio import AsyncClient, AsyncEpisode
    from thrice.producers.client.sync import Client, Episode

__all__ = [
    "Agent",
    "AsyncClient",
    "AsyncEpisode",
    "ChatModel",
    "Client",
    "Episode",
    "Feedback",
    "ModelError",
    "render_prompt",
]

_MODULES = {
    "Agent": "agent.loop",
    "Feedback": "agent.loop",
    "ChatModel": "agent.llm",
    "ModelError": "agent.llm",
    "render_prompt": "agent.prompt",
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
