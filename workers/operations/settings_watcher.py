"""Taking changes to the settings files of attached folders, while the stack runs."""

import time
from pathlib import Path

import structlog
from msgspec.structs import replace
from redis import RedisError

from thrice.pipeline.files.journal.day_file import FileVersion, file_version
from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.settings_merge import GivenSettings, across_branches
from thrice.pipeline.stores.redis import event_streams
from thrice.producers.environment.project import default_project, remember
from thrice.producers.events import BadEvent, check_project
from thrice.workers import config
from thrice.workers.context import Keeper
from thrice.workers.operations import projects

PAUSE_SECONDS = 1
_SAVING_SECONDS = 0.5  # an editor may empty a file before it fills it
_IDLE_SHARE = 0.002  # of a core, however many folders there are

log = structlog.get_logger()


class SettingsWatcher:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self._stamps: dict[tuple[str, str], list[FileVersion | None]] = {}

    def tick(self) -> None:
        started = time.thread_time()
        self._stamps = {at: self._look(*at) for at in self._keeper.watcher.followed()}
        spent = time.thread_time() - started
        self._keeper.stopping.wait(min(max(PAUSE_SECONDS, spent / _IDLE_SHARE), 5))

    def _look(self, project: str, path: str) -> list[FileVersion | None]:
        """Return the stamps of the files as they were last read."""
        known = self._stamps.get((project, path), [])
        stamps = [file_version(Path(path, name)) for name in (*config.FILES, ".git/HEAD")]
        ages = (abs(time.time() - each.changed / 1e9) for each in stamps if each)
        if stamps == known or min(ages, default=_SAVING_SECONDS) < _SAVING_SECONDS:
            return known
        try:
            refresh(self._keeper, project, path)
        except (RedisError, Unavailable):
            return known
        except Exception:  # the other folders are still looked at
            log.exception("reading settings failed", folder=path)
        return stamps


def refresh(keeper: Keeper, project: str, path: str) -> None:
    """Read a folder's settings files again. If they are wrong, the last good settings stay."""
    store = keeper.project(project)
    if not Path(path).is_dir() or (earlier := store.choices(path)) is None:
        return
    unchanged = replace(earlier, values={name: earlier.values[name] for name in earlier.from_file})
    try:
        given = _read(Path(path), earlier)
        moved = _new_project(project, path, earlier, given)
    except (InvalidRequest, BadEvent, OSError) as error:
        given, moved = replace(unchanged, problems=[f"{error}; the earlier settings stay"]), None
    if given == unchanged:
        return
    if moved:
        is_default = event_streams.is_default_project(keeper.redis, project)
        projects.attach(keeper, moved, given, path, is_default)
        projects.detach(keeper, project, path)
        remember(path, moved)
        keeper.watcher.follow(project, store.folders())
        log.info("folder moved", folder=path, project=moved)
        return
    with keeper.transaction(project) as transaction:
        if store.choices(path) == earlier:  # or a command has just read them
            projects.take_choices(transaction, path, given)


def _read(folder: Path, earlier: GivenSettings) -> GivenSettings:
    """Raises `InvalidRequest` if the files are wrong or gone, as during a `git stash -u`."""
    overruled = earlier.values.keys() - set(earlier.from_file)  # by a flag or a variable
    given = across_branches(earlier, config.from_files(folder, overruled))
    is_lacking = set(earlier.from_file) - set(given.values) or earlier.project != given.project
    if is_lacking and not any((folder / name).exists() for name in config.FILES):
        raise InvalidRequest(
            f"the settings file in {folder} is gone (`thrice sync` there accepts that)"
        )
    return given


def _new_project(
    project: str, path: str, earlier: GivenSettings, given: GivenSettings
) -> str | None:
    """The project that the file now names, unless a flag or a variable chose the present one."""
    if given.project == earlier.project or project != (earlier.project or default_project(path)):
        return None
    named = check_project(given.project or default_project(path))
    return named if named != project else None
