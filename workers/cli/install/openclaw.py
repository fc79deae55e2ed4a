"""Where OpenClaw keeps its settings and its agent's workspace."""

import os
from contextlib import suppress
from pathlib import Path

from thrice.pipeline.files import disk
from thrice.producers.readers.reader import Json, objects, part, text_of
from thrice.workers.cli.install import jsontext


def state_folder() -> Path:
    if chosen := _variable("STATE_DIR"):
        return _path(chosen)
    own = _path(f"~/.openclaw{_profile_suffix()}")
    return own if own.is_dir() else _path("~/.openclaw")


def config_path() -> Path:
    chosen = _variable("CONFIG_PATH")
    return _path(chosen) if chosen else state_folder() / "openclaw.json"


def workspace() -> Path:
    """The workspace folder of OpenClaw's default agent."""
    config = _config()
    shared = part(config, "agents", "defaults")
    for settings in (_default_agent(config), shared, part(config, "agent")):
        if chosen := text_of(settings.get("workspace")).strip():
            return _path(os.path.expandvars(chosen))
    if chosen := _variable("WORKSPACE_DIR"):
        return _path(chosen)
    # Older releases keep every profile's workspace in one state folder.
    older = state_folder() / f"workspace{_profile_suffix()}"
    return older if older.is_dir() else state_folder() / "workspace"


def _config() -> Json:
    """OpenClaw's settings, or an empty object if they cannot be read."""
    with suppress(OSError, ValueError):
        if config_path().is_file():
            return part(jsontext.parse(disk.decode(disk.read_bytes(config_path())), json5=True))
    return {}


def _default_agent(config: Json) -> Json:
    named = part(config, "agents", "entries")
    agents = [part(named, "main")] if "main" in named else []
    agents += [*map(part, named.values()), *objects(part(config, "agents").get("list"))]
    return next((agent for agent in agents if agent.get("default")), agents[0] if agents else {})


def _profile_suffix() -> str:
    profile = _variable("PROFILE")
    return "" if profile.lower() in ("", "default") else f"-{profile}"


def _path(text: str) -> Path:
    if text == "~" or text.startswith("~/"):
        text = (_variable("HOME") or "~") + text[1:]
    return Path(os.path.abspath(os.path.expanduser(text)))


def _variable(name: str) -> str:
    return os.environ.get(f"OPENCLAW_{name}", "").strip()
