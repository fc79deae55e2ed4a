"""Projects, their settings and the folders attached to them."""

from pathlib import Path
from typing import TypedDict, cast

from msgspec import structs

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.model.settings import Folder, Settings, Target
from thrice.pipeline.settings_merge import GivenSettings, apply, folder_for
from thrice.pipeline.stores.redis.project import ProjectStore, project_names, projects_with_folder
from thrice.pipeline.stores.redis.transaction import ProjectTransaction
from thrice.producers.environment.project import SAMPLE_PROJECT
from thrice.workers.context import Context, Keeper

_FILE_STAGES = {"write", "journal", "summarise"}


class ProjectView(TypedDict):
    project: str
    rules: int
    min_count: int
    folders: list[str]


class FolderView(TypedDict):
    """A `Folder` with its defaults, which the stored form omits."""

    path: str
    targets: list[Target]
    failures_dir: str
    learnings_dir: str


class SettingsView(TypedDict):
    """`Settings` with their defaults, which the stored form omits."""

    min_count: int
    count_every_occurrence: bool
    review: bool
    max_rules: int
    max_bytes: int
    populations: int
    best_example_only: bool
    infer_successes: bool
    mask: tuple[str, ...]
    detect: Overrides


class Attached(TypedDict):
    folder: FolderView | None
    is_new: bool
    """Whether the folder was not yet attached, or was attached with other files."""
    settings: SettingsView
    other_folders: list[str]
    other_projects: list[str]


def projects(context: Context, project: str, confined: bool = False) -> list[ProjectView]:
    return [
        {
            "project": name,
            "rules": sum(rule.status == "active" for rule in store.rules().values()),
            "min_count": store.settings().min_count,
            "folders": [folder.path for folder in store.folders()],
        }
        for name in ([project] if confined else project_names(context.redis))
        if name != SAMPLE_PROJECT or name == project
        for store in (context.project(name),)
    ]


def attach(
    context: Context, project: str, choices: GivenSettings, path: str = "", default: bool = False
) -> Attached:
    """Attach a folder, if one is given, and take its settings. `default` is for `thrice up`."""
    if path and not Path(path).is_absolute():
        raise InvalidRequest(f"a folder's path must be absolute, not {path}")
    with context.transaction(project) as transaction:
        earlier = transaction.store.folders()
        folder, settings = take_choices(transaction, path, choices)
        if default:
            transaction.make_default()
        if folder:  # a file may have been deleted since, or come from an older branch
            transaction.due |= _FILE_STAGES
    return {
        "folder": cast(FolderView, structs.asdict(folder)) if folder else None,
        "is_new": folder is not None and folder not in earlier,
        "settings": cast(SettingsView, structs.asdict(settings)),
        "other_folders": [
            other.path for other in transaction.store.folders() if other.path != path
        ],
        "other_projects": [
            name for name in projects_with_folder(context.redis, path) if name != project
        ],
    }


def take_choices(
    transaction: ProjectTransaction, path: str, given: GivenSettings
) -> tuple[Folder | None, Settings]:
    """Store a folder's choices, and make due the stages that they affect."""
    store = transaction.store
    earlier = store.choices(path) or GivenSettings()
    kept, settings = apply(transaction.learner.settings, earlier, given)
    transaction.set_choices(path, kept)
    transaction.due.add("archive")
    if settings != transaction.learner.settings:
        transaction.set_settings(settings)
        transaction.due |= {"reweigh", "listen", "write", "summarise", "index"}
    folder = folder_for(Path(path), kept) if path else None
    if folder and folder not in store.folders():
        transaction.attach(folder)
        transaction.due |= _FILE_STAGES
    return folder, settings


def notices(store: ProjectStore) -> list[str]:
    """What is wrong with the project's rule files and settings files."""
    stored = store.all_choices()
    return store.notices() + sorted(problem for each in stored for problem in each.problems)


def detach(context: Context, project: str, path: str) -> None:
    """Write nothing more in a folder. What is there stays."""
    with context.transaction(project) as transaction:
        transaction.detach(path)
        transaction.due.add("archive")


def folders(keeper: Keeper, project: str) -> list[FolderView]:
    """Where the project's files are really written."""
    return [cast(FolderView, structs.asdict(folder)) for folder in keeper.folders(project)]
