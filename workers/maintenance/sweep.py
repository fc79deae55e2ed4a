"""The last step of every `forget`: erasing from streams, logs, Qdrant and the stores' files."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from thrice.pipeline.files import disk
from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.stores.archive import upkeep
from thrice.pipeline.stores.redis import erasure
from thrice.pipeline.stores.redis.erasure import Edit
from thrice.producers.environment import paths
from thrice.producers.events import BadEvent
from thrice.producers.events.codec import parse
from thrice.producers.hooks import personal
from thrice.producers.hooks import session_state as hook_notes
from thrice.workers.context import Keeper
from thrice.workers.jobs.index_examples import drop_examples
from thrice.workers.maintenance.rebuild import drop_index

QUICK_BYTES = 64 * 2**20
"""An archive of this size is rewritten in a moment."""


def sweep(keeper: Keeper, edit: Edit, examples: list[str] | None = None, of: str = "") -> list[str]:
    """Erase from each place, whatever became of the others, and return what could not be done.

    Given one episode's `examples` and the project that they are `of`, only their points are deleted
    and a large archive is not rewritten.
    """
    database = keeper.archive.database
    vacuum = examples is None or upkeep.size(database) < QUICK_BYTES
    steps: dict[str, Callable[[], object]] = {
        "the streams": lambda: erasure.edit_streams(keeper.redis, edit),
        "the data folder": lambda: _edit_data_folder(keeper.home, edit),
        "Qdrant": lambda: (
            drop_index(keeper) if examples is None else drop_examples(keeper, of, examples)
        ),
        "the archive": lambda: upkeep.compact(database, vacuum),
        "Redis's disk": lambda: erasure.rewrite_files(keeper.redis),
    }
    left = []
    for place, step in steps.items():
        try:
            step()
        except (InvalidRequest, Unavailable, OSError, sqlite3.OperationalError) as error:
            left.append(f"{place} may still have it: {error}")
    return left


def dropping(default_project: str, **names: str) -> Edit:
    """An edit that drops the events and log lines whose fields have these values."""
    quoted = json.dumps(list(names.values())[-1], ensure_ascii=False).encode()

    def edit(data: bytes) -> bytes | None:
        try:
            found = parse(data)
        except BadEvent:  # a dead letter, perhaps
            return None if quoted in data else data
        if not isinstance(found, dict):
            return data
        if "kind" in found and not found.get("project"):
            found["project"] = default_project
        given = {key: str(found[key]) for key in names if found.get(key) is not None}
        return None if given == names else data

    return edit


def _edit_data_folder(home: Path, edit: Edit) -> None:
    for log in home.glob("stack.log*"):
        _edit_lines(log, edit)
    for spool in Path(paths.spool()).glob("*/"):
        with disk.locked(spool):  # as a replay does
            for batch in spool.glob("*.jsonl"):
                _edit_lines(batch, edit)
    for path in Path(hook_notes.folder()).glob("*"):
        with suppress(OSError, ValueError):  # only these parts of a hook's notes hold text
            notes, texts = json.loads(path.read_bytes()), ("owed", "guardrails", "steps")
            if any(map(notes.get, texts)):
                path.write_text(json.dumps(notes | {name: [] for name in texts}))
    for path in Path(personal.folder()).glob("*.md"):
        _edit_lines(path, edit)


def _edit_lines(path: Path, edit: Edit) -> None:
    """Edit a file's lines in place, since running processes have the log open."""
    with path.open("r+b") as file:
        old = file.read().splitlines()
        if (new := [edit(line) for line in old]) != old:
            file.seek(0)
            file.writelines(line + b"\n" for line in new if line is not None)
            file.truncate()
