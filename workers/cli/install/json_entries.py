"""thrice's entries in JSON settings: hooks, and the MCP server."""

import copy
import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thrice.producers.hooks.agent_settings import OR_TRUE
from thrice.workers.cli.install import jsontext
from thrice.workers.cli.install.entries import SERVER

Keys = tuple[str, ...]


@dataclass(frozen=True)
class Hooks:
    path: Path
    settings: dict[str, Any]
    keep: frozenset[Keys] = frozenset()
    """The objects and lists that stay when they are left empty."""
    trailing_commas: bool = True
    """Whether the agent accepts a trailing comma in this file."""

    def empty_in(self, text: str) -> set[Keys]:
        """Those of the entry's objects and lists that the text has with nothing in them."""
        document = _json(text)[1]
        return {k for event in self.settings["hooks"] for k in _empty(document, ("hooks", event))}

    @property
    def summary(self) -> str:
        return f"hooks: {', '.join(self.settings['hooks'])}"

    def programs(self, text: str) -> set[str]:
        """The programs that the text's own entries for thrice start."""
        document = _json(text, trailing_commas=self.trailing_commas)[1]
        events = [e for e in _object(document, "hooks").values() if isinstance(e, list)]
        items = [item for event in events for item in event if isinstance(item, dict)]
        handlers = [h for item in items for h in item.get("hooks") or [item] if isinstance(h, dict)]
        commands = filter(_runs_the_hook, map(_command, handlers))
        return {shlex.split(command)[0] for command in commands}

    def added(self, text: str) -> str:
        text, document = _json(text, trailing_commas=self.trailing_commas)
        for key, value in self.settings.items():
            if key != "hooks":
                document.setdefault(key, value)
        hooks = _object(document, "hooks")
        for event, ours in self.settings["hooks"].items():
            present = hooks.setdefault(event, [])
            if not isinstance(present, list):
                raise ValueError(f"hooks.{event} is not a list")
            others = _without_thrice(present)
            if len(others) + 1 != len(present) or ours[0] not in present:
                hooks[event] = others + ours
        return jsontext.rewrite(text, document)

    def removed(self, text: str) -> str:
        document = _json(text)[1]
        before = copy.deepcopy(document)
        hooks = _object(document, "hooks")
        for event, present in list(hooks.items()):
            if isinstance(present, list) and (others := _without_thrice(present)) != present:
                hooks[event] = others
                _prune(document, ("hooks", event), self.keep)
        return text if hooks == (before.get("hooks") or {}) else jsontext.rewrite(text, document)


@dataclass(frozen=True)
class JsonServer:
    """The MCP server, in the object that `keys` lead to."""

    path: Path
    keys: Keys
    server: dict[str, Any]
    summary: str = "MCP server"
    json5: bool = False
    keep: frozenset[Keys] = frozenset()
    trailing_commas: bool = True

    def empty_in(self, text: str) -> set[Keys]:
        return _empty(_json(text, self.json5)[1], self.keys)

    def added(self, text: str) -> str:
        text, document = _json(text, self.json5, self.trailing_commas)
        _object(document, *self.keys, SERVER).update(self.server)  # a person may have added `env`
        return jsontext.rewrite(text, document, json5=self.json5)

    def removed(self, text: str) -> str:
        document = _json(text, self.json5)[1]
        if _object(document, *self.keys).pop(SERVER, None) is None:
            return text
        _prune(document, self.keys, self.keep)
        return jsontext.rewrite(text, document, json5=self.json5)


def _json(
    text: str, json5: bool = False, trailing_commas: bool = True
) -> tuple[str, dict[str, Any]]:
    text = text if text.strip() else "{}\n"
    document = jsontext.parse(text, json5=json5, trailing_commas=trailing_commas)
    if not isinstance(document, dict):
        raise ValueError("it does not hold a JSON object")
    return text, document


def _object(parent: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        if parent.get(key) is None:
            parent[key] = {}
        if not isinstance(parent := parent[key], dict):
            raise ValueError(f"{key} is not an object")
    return parent


def _empty(value: Any, keys: Keys) -> set[Keys]:
    """The keys as far as the first empty object or list along them, if there is one."""
    for depth, key in enumerate(keys, 1):
        value = value.get(key) if isinstance(value, dict) else None
        if value in ({}, []):
            return {keys[:depth]}
    return set()


def _prune(document: dict[str, Any], keys: Keys, keep: frozenset[Keys]) -> None:
    """Drop what is left empty along the keys."""
    for depth in reversed(range(len(keys))):
        parent = _object(document, *keys[:depth])
        if keys[: depth + 1] in keep:
            return
        if not parent[keys[depth]]:
            del parent[keys[depth]]


def _without_thrice(handlers: list[Any]) -> list[Any]:
    """Handlers, or groups of them, less those that run this thrice or one installed elsewhere."""
    kept = []
    for item in handlers:
        if isinstance(item, dict) and isinstance(group := item.get("hooks"), list) and group:
            if others := _without_thrice(group):
                kept.append(item | {"hooks": others})
        elif not (isinstance(item, dict) and _runs_the_hook(_command(item))):
            kept.append(item)
    return kept


def _command(handler: dict[str, Any]) -> str:
    command = handler.get("bash") or handler.get("command")
    return command.removesuffix(OR_TRUE) if isinstance(command, str) else ""


def _runs_the_hook(command: str) -> bool:
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    if "hook" not in words[1:] or any(word in ("&&", "||", "|", ";") for word in words):
        return False
    return os.path.basename(words[words.index("hook", 1) - 1]) in ("thrice", "thrice.workers")
