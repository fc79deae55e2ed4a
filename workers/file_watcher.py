"""Watching attached folders for edits to rule files and for hand-written journal entries.

It polls: a few `stat` calls cost next to nothing, and unlike file events they work on mounted
volumes and for folders that do not exist yet.
"""

import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

import structlog
from msgspec import json
from redis import RedisError

from thrice.pipeline.files import disk
from thrice.pipeline.files.journal.collect import day_files, entries_of
from thrice.pipeline.files.journal.day_file import FileVersion, file_version
from thrice.pipeline.files.journal.journal import day_file
from thrice.pipeline.files.rule_files import git
from thrice.pipeline.files.rule_files.block import UnsafeToEdit
from thrice.pipeline.files.rule_files.rule_file import RuleFile, rule_files
from thrice.pipeline.model.settings import Folder
from thrice.pipeline.stores.archive import Archive
from thrice.pipeline.stores.redis import schedule
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.producers.environment import paths
from thrice.producers.events import Event
from thrice.producers.readers.lines import checked
from thrice.producers.readers.refusal import Refusal
from thrice.producers.transport import Unreachable
from thrice.producers.transport.redis import RedisLink

PAUSE_SECONDS = 0.25
_IDLE_SHARE = 0.005  # of a core, however many folders there are
_LISTING_SECONDS = 20  # only the newest day files are looked at more often
_NEWEST_DAYS = 2
_WRITING_SECONDS = 3  # an unfinished entry this fresh may still be growing
_BATCH = 500

log = structlog.get_logger()


@dataclass
class _Watched:
    project: str
    folder: Folder
    files: list[RuleFile]
    stamps: dict[Path, FileVersion | None] = field(default_factory=dict)
    newest: list[Path] = field(default_factory=list)
    listed: float = 0
    awaits_git: bool = False
    has_failed: bool = False

    def has_changed(self, path: Path) -> bool:
        before, self.stamps[path] = self.stamps.get(path), file_version(path)
        return self.stamps[path] != before


class Watcher:
    def __init__(self, redis: Redis, archive: Archive) -> None:
        self._redis = redis
        self._archive = archive
        self._link = RedisLink(paths.redis_url(), timeout=5)
        self._watched: dict[str, list[_Watched]] = {}
        self._looking = threading.Lock()
        self.drifted: set[str] = set()
        """Projects whose rule files changed without an edit to a rule, as at a `git checkout`."""

    def follow(self, project: str, folders: list[Folder]) -> None:
        """Watch just these folders for the project."""
        known = {each.folder.path: each for each in self._watched.get(project, [])}
        self._watched[project] = [
            old if old and old.folder == folder else _Watched(project, folder, rule_files(folder))
            for folder in folders
            for old in [known.get(folder.path)]
        ]

    def followed(self) -> list[tuple[str, str]]:
        """Each project with the path of each of its folders."""
        watched = list(self._watched.values())
        return [(each.project, each.folder.path) for folders in watched for each in folders]

    def resume_after_git(self, project: str, folder: Folder) -> None:
        """Enqueue the stages that write files once the git operation in this folder has ended."""
        for watched in self._watched.get(project, []):
            watched.awaits_git |= watched.folder.path == folder.path

    def tick(self, stopping: threading.Event) -> None:
        """Look at every folder once, then pause."""
        started = time.thread_time()
        self.look()
        stopping.wait(min(max(PAUSE_SECONDS, (time.thread_time() - started) / _IDLE_SHARE), 2))

    def look(self, project: str | None = None, thorough: bool = False) -> None:
        """Publish new hand-written records, and enqueue `write` for rule files that were edited."""
        with self._looking:
            for name in [project] if project else list(self._watched):
                for watched in self._watched.get(name, []):
                    try:
                        self._look_at_rules(watched)
                        self._look_at_journal(watched, thorough)
                    except RedisError:
                        raise
                    except (OSError, Unreachable) as error:
                        log.debug("cannot look", folder=watched.folder.path, error=str(error))
                    except Exception:  # the other folders are still looked at
                        if not watched.has_failed:
                            log.exception("looking failed", folder=watched.folder.path)
                        watched.has_failed = True

    def _look_at_rules(self, watched: _Watched) -> None:
        if watched.awaits_git:
            if not git.operation_in_progress(Path(watched.folder.path)):
                schedule.enqueue(self._redis, watched.project, "write", "journal", "summarise")
                watched.awaits_git = False
            return
        stamps = {file.path: file_version(file.path) for file in watched.files}
        changed = [f for f in watched.files if stamps[f.path] != watched.stamps.get(f.path)]
        if changed and self._calls_for_writing(watched.project, changed):
            schedule.enqueue(self._redis, watched.project, "write")
        elif changed:
            self.drifted.add(watched.project)
        watched.stamps |= stamps  # last, so that an edit made while Redis is away is not missed

    def _calls_for_writing(self, project: str, files: list[RuleFile]) -> bool:
        """Whether a rule was edited by hand, or an earlier problem may have been mended.

        Switching branches is no reason to write: a file that thrice then changed would block the
        next switch.
        """
        store = ProjectStore(self._redis, project)
        rules = list(store.rules().values())
        try:
            return bool(store.notices()) or any(file.changes(rules) for file in files)
        except UnsafeToEdit:
            return True

    def _look_at_journal(self, watched: _Watched, thorough: bool) -> None:
        folder = Path(watched.folder.path, watched.folder.failures_dir)
        files = watched.newest
        is_stale = time.monotonic() > watched.listed + _LISTING_SECONDS
        if watched.has_changed(folder) or thorough or is_stale:
            files = day_files(folder)
            watched.newest = [path for path in files if path.name[0].isdigit()][-_NEWEST_DAYS:]
            watched.listed = time.monotonic()
        for path in files:
            if (current := file_version(path)) and current != watched.stamps.get(path):
                if self._collect(watched.project, folder, path, thorough):
                    watched.stamps[path] = current
                elif path not in watched.newest:
                    watched.newest = [*watched.newest, path]

    def _collect(self, project: str, folder: Path, path: Path, thorough: bool) -> bool:
        """Publish a file's hand-written entries, whose ids make a repeat harmless.

        Return whether that was all of them.
        """
        key = f"collected:{path}"
        noted = self._archive.meta(project, key)
        earlier = json.decode(noted, type=FileVersion) if noted else None
        with disk.locked(folder):  # so that none of thrice's own entries is half written
            current = file_version(path)
            if current is None or current == earlier:
                return True
            is_own = day_file(path).is_own_since(earlier)
            entries = [] if is_own else [each for each in entries_of(path) if not each.record]
        is_fresh = abs(time.time() - current.changed / 1e9) < _WRITING_SECONDS
        unfinished = [
            entry
            for entry in entries[-1:]
            if is_fresh and not (entry.fields if thorough else entry.text("lesson"))
        ]
        found = [checked(each.event(), each.line) for each in entries if each not in unfinished]
        self._publish(project, path, found)
        if not unfinished:
            self._archive.set_meta(project, key, json.encode(current))
        return not unfinished

    def _publish(self, project: str, path: Path, found: list[Event | Refusal]) -> None:
        events = []
        for item in found:
            if isinstance(item, Refusal):
                log.warning("entry refused", file=str(path), line=item.line, reason=item.reason)
            else:
                item["project"] = project
                events.append(item)
        for start in range(0, len(events), _BATCH):
            self._link.send(events[start : start + _BATCH])
