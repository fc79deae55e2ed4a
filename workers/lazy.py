"""Tables name their functions as `module:function`, so a process imports only what it runs."""

from importlib import import_module
from typing import Any


def resolve(package: str, name: str) -> Any:
    module, _, attribute = name.partition(":")
    return getattr(import_module(f"thrice.workers.{package}.{module}"), attribute)
