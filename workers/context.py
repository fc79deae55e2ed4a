"""What jobs and operations are given to work with."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

import structlog

from thrice.pipeline.files.rule_files.targets import default_targets
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.settings import Folder
from thrice.pipeline.stores import agenda, cold
from thrice.pipeline.stores.connection import Redis
from thrice.pipeline.stores.leases import Leases
from thrice.pipeline.stores.project import ProjectStore, project_names
from thrice.pipeline.stores.transaction import ProjectTransaction, open_transaction
from thrice.pipeline.stores.vectors import Collection, Vectors, open_vectors, server_url

log = structlog.get_logger()


class Suggested(NamedTuple):
    """The last pass over a project's turns."""

    basis: str
    ended: float
    seconds: float


class Context:
    """All that a stateless role has. It is shared by the process's threads."""

    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self.leases = Leases(redis)
        self.stopping = threading.Event()

    def project(self, name: str) -> ProjectStore:
        return ProjectStore(self.redis, name)

    def transaction(self, project: str) -> AbstractContextManager[ProjectTransaction]:
        return open_transaction(self.redis, self.leases, project)


class Keeper(Context):
    """The one role with a disk: it also has the archive, the folders, the model and Qdrant."""

    def __init__(self, redis: Redis, home: Path) -> None:
        # No other role should load NumPy, least of all the supervisor, which forks.
        from thrice.pipeline.stores.archive import Archive
        from thrice.pipeline.stores.embedder import Embedder
        from thrice.workers.watcher import Watcher

        super().__init__(redis)
        self.home = home
        self.archive = Archive(home / "archive.db")
        self.embedder = Embedder()
        self.watcher = Watcher(redis, self.archive)
        self.suggested: dict[str, Suggested] = {}
        self._vectors: Vectors | None = None
        self._prepared: set[str] = set()
        self._locks: dict[str, threading.RLock] = {}

    def lock(self, name: str) -> threading.RLock:
        """Keeps the keeper's threads apart. A stage holds the lock of its name in a round."""
        return self._locks.setdefault(name, threading.RLock())  # atomic, as a defaultdict is not

    @property
    def vectors(self) -> Vectors:
        with self.lock("vectors"):
            self._vectors = self._vectors or open_vectors(self.home / "qdrant")
            return self._vectors

    def prepare(
        self, collection: Collection, stage: str, unindex: Callable[[], None]
    ) -> Collection:
        """Make sure that a collection is this archive's and this model's.

        If it is missing or is not, it is made anew, and `stage` fills it from the archive.
        """
        with self.lock("vectors"):
            if collection.name not in self._prepared:
                origin = digest(self.embedder.identity, server_url())
                known = self.archive.collections.origins().get(collection.name)
                if not self.vectors.exists(collection) or known != origin:
                    if known:
                        log.warning("indexing again", collection=collection.name)
                    self.archive.collections.note(collection.name, "")
                    unindex()
                    for project in project_names(self.redis):
                        agenda.mark(self.redis, project, stage)
                    self.vectors.drop(collection)
                    self.vectors.create(collection)
                    self.archive.collections.note(collection.name, origin)
                self._prepared.add(collection.name)
        return collection

    def doubt_collections(self) -> None:
        """Look for each collection again: a server that was away may have come back empty."""
        self._prepared.clear()

    def folders(self, project: str) -> list[Folder]:
        """The project's attached folders that exist here, or else its own in the data folder."""
        attached = self.project(project).folders()
        if found := [folder for folder in attached if os.path.isdir(folder.path)]:
            return found
        own = self.home / "projects" / project
        own.mkdir(parents=True, exist_ok=True)
        return [Folder(str(own), default_targets(own))]

    @contextmanager
    def editing(self, project: str, *patterns: str) -> Iterator[ProjectTransaction]:
        """The transaction, with these patterns in Redis and every counted record in the archive."""
        with self.lock("archive"):
            cold.finish_relearning(self.project(project), self.archive)
            cold.thaw(self.transaction, self.archive, project, patterns)
            with self.transaction(project) as transaction:
                cold.archive_records(transaction.store, self.archive)
                yield transaction

    def close(self) -> None:
        if self._vectors:
            self._vectors.close()
