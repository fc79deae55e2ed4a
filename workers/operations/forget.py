"""Erasing an episode, a project or a leaked string. If interrupted, each can be run again."""

import shutil
from pathlib import Path
from typing import TypedDict

from msgspec import json

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.safety.scrub import Scrubber
from thrice.pipeline.stores.archive import upkeep
from thrice.pipeline.stores.curator import curating
from thrice.pipeline.stores.redis import erasure, event_streams, schedule, tokens
from thrice.pipeline.stores.redis.project import project_names
from thrice.pipeline.stores.redis.transaction import fence
from thrice.pipeline.stores.sync import mirror
from thrice.producers.environment import named_checkouts
from thrice.producers.hooks import personal
from thrice.workers.context import Keeper
from thrice.workers.jobs import STAGES
from thrice.workers.maintenance.folders import Folders
from thrice.workers.maintenance.pause import flush, paused
from thrice.workers.maintenance.reserved_words import reserved_words
from thrice.workers.maintenance.sweep import dropping, sweep
from thrice.workers.maintenance.unlearn import unlearn, unquote


class Forgotten(TypedDict):
    rows: int
    """How many rows of the archive were deleted or rewritten."""
    left: list[str]
    """What may still hold it, and why."""


def episode(keeper: Keeper, project: str, episode: str) -> Forgotten:
    """Erase an episode. Its event ids are remembered, so another import does not restore it."""
    left: list[str] = []
    database, rows = keeper.archive.database, 0
    with paused(keeper, needs=lambda name: name == project):
        examples = upkeep.values(database, "examples", "id", project=project, episode=episode)
        if project in project_names(keeper.redis):
            ids = upkeep.values(database, "records", "id", project=project, episode=episode)
            records = [item.record for item in keeper.archive.records.with_ids(project, ids)]
            folders = Folders(keeper, project, left)
            folders.remove_records(set(ids))
            store, touched = keeper.project(project), {record.fingerprint for record in records}
            folders.withdraw(list(store.rules(store.resolve(touched).values()).values()))
            unlearn(keeper, project, episode, touched)
            tasks = upkeep.values(database, "examples", "task", project=project, episode=episode)
            with curating(keeper.archive, project, store.settings()) as curator:
                rows = upkeep.delete(database, project=project, episode=episode)
                for task in tasks:
                    curator.reopen(task)
            keeper.archive.turns.rewind()
            unquote(keeper, project, episode)
            keeper.archive.drop_meta(project, mirror.MIRRORED)
            flush(keeper, project)
            schedule.enqueue(keeper.redis, project, "index")
            folders.refresh()
        default = event_streams.default_project(keeper.redis)
        edit = dropping(default, project=project, episode=episode)
        left += sweep(keeper, edit, examples, of=project)
    return {"rows": rows, "left": left}


def project(keeper: Keeper, project: str) -> Forgotten:
    """Erase a project, detach its folders and revoke its tokens."""
    left: list[str] = []
    database, redis = keeper.archive.database, keeper.redis
    with paused(keeper):
        default = event_streams.default_project(redis)
        folders = Folders(keeper, project, left)
        folders.remove_records(set(upkeep.values(database, "records", "id", project=project)))
        folders.remove_summaries()
        folders.withdraw(list(keeper.project(project).rules().values()))
        keeper.watcher.follow(project, [])
        shutil.rmtree(keeper.home / "projects" / project, ignore_errors=True)
        Path(personal.path(project)).unlink(missing_ok=True)
        named_checkouts.forget(project)
        rows = upkeep.delete(database, project=project)
        keeper.archive.turns.rewind()
        with fence(keeper.leases, project):
            erasure.drop_project(redis, project, list(STAGES))
        for token in tokens.every(redis):
            if token.project == project:
                tokens.revoke(redis, token.id)
        mirror.copy_tokens(redis, keeper.archive)  # the archive's copies name their project
        left += sweep(keeper, dropping(default, project=project))
    return {"rows": rows, "left": left}


def text(keeper: Keeper, project: str, leaked: str) -> Forgotten:
    """Erase a string from every project. Counts stay as they are."""
    reserved = [reserved_words(), *upkeep.own_names(keeper.archive.database)]
    scrubber = Scrubber(leaked, "\n".join(reserved).lower())
    left: list[str] = []
    with paused(keeper, needs=lambda _: True):
        stores = [keeper.project(name) for name in project_names(keeper.redis)]
        for store in stores:
            names = [store.name, *(folder.path for folder in keeper.folders(store.name))]
            if scrubber.value(names) != names:
                raise InvalidRequest(
                    "a project's name or folder has that string; forget the project"
                )
        rows = upkeep.rewrite(keeper.archive.database, scrubber.value)
        for store in stores:
            rules = {json.encode(rule): rule for rule in store.rules().values()}
            folders = Folders(keeper, store.name, left)
            folders.withdraw([rule for data, rule in rules.items() if scrubber.data(data) != data])
            with keeper.transaction(store.name):
                erasure.rewrite(keeper.redis, store.name, scrubber.value)
            folders.scrub(scrubber.text)
            folders.refresh()
            folders.look_for(scrubber.text)
        left += sweep(keeper, scrubber.data)
    return {"rows": rows, "left": left}
