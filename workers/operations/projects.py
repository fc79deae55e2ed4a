"""Projects, their settings and the folders attached to them."""

from pathlib import Path
from typing import Any

from msgspec import json, structs

from thrice.pipeline.choices import Choices, apply, folder_for
from thrice.pipeline.model.errors import Refused
from thrice.pipeline.stores import keys
from thrice.pipeline.stores.project import project_names
from thrice.producers.project import TRIAL_PROJECT
from thrice.workers.context import Context, Keeper


def projects(context: Context, project: str, confined: bool = False) -> list[dict[str, Any]]:
    return [
        {
            "project": name,
            "rules": sum(rule.status == "active" for rule in store.rules().values()),
            "min_count": store.settings().min_count,
            "folders": [folder.path for folder in store.folders()],
        }
        for name in ([project] if confined else project_names(context.redis))
        if name != TRIAL_PROJECT or name == project
        for store in (context.project(name),)
    ]


def attach(
    context: Context, project: str, choices: Choices, path: str = "", default: bool = False
) -> dict[str, Any]:
    """Attach a folder, if one is given, and take its settings. `default` is for `thrice up`."""
    if path and not Path(path).is_absolute():
        raise Refused(f"a folder's path must be absolute, not {path}")
    with context.transaction(project) as transaction:
        earlier = context.redis.hget(transaction.keys.choices, path)
        kept, settings = apply(
            transaction.learner.settings, json.decode(earlier or b"{}", type=Choices), choices
        )
        transaction.writes.sadd(keys.PROJECTS, project)
        transaction.writes.hset(transaction.keys.choices, path, json.encode(kept))
        if default:
            transaction.writes.set(keys.DEFAULT_PROJECT, project)
        if settings != transaction.learner.settings:
            transaction.writes.set(transaction.keys.settings, json.encode(settings))
            transaction.due |= {"reweigh", "listen", "write", "summarise", "index"}
        transaction.due.add("archive")
        folder = folder_for(Path(path), kept) if path else None
        if folder and folder not in transaction.store.folders():
            transaction.writes.hset(transaction.keys.folders, folder.path, json.encode(folder))
        if folder:  # a file may have been deleted since, or come from an older branch
            transaction.due |= {"write", "journal", "summarise"}
    return {
        "folder": folder and structs.asdict(folder),
        "settings": structs.asdict(settings),
        "other_folders": [
            other.path for other in transaction.store.folders() if other.path != path
        ],
        "other_projects": [name for name in _projects_of(context, path) if name != project],
    }


def _projects_of(context: Context, path: str) -> list[str]:
    names = project_names(context.redis)
    with context.redis.pipeline(transaction=False) as reads:
        for name in names:
            reads.hexists(context.project(name).keys.folders, path)
        return [name for name, has in zip(names, reads.execute(), strict=True) if has]


def detach(context: Context, project: str, path: str) -> None:
    """Write nothing more in a folder. What is there stays."""
    with context.transaction(project) as transaction:
        transaction.writes.hdel(transaction.keys.folders, path)
        transaction.writes.hdel(transaction.keys.choices, path)
        transaction.due.add("archive")


def folders(keeper: Keeper, project: str) -> list[dict[str, Any]]:
    """Where the project's files are really written."""
    return [structs.asdict(folder) for folder in keeper.folders(project)]
