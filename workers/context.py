"""What jobs and operations are given: the settings, the stores, and for some roles the model."""

import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from thrice.pipeline.files.rule_files.targets import default_targets
from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.model.settings import Folder
from thrice.pipeline.stores.redis import schedule
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.leases import LEASE_SECONDS, Leases
from thrice.pipeline.stores.redis.project import ProjectStore, project_names
from thrice.pipeline.stores.redis.transaction import ProjectTransaction, Triggers, open_transaction
from thrice.pipeline.stores.sync import eviction, pairing
from thrice.pipeline.stores.vectors import Collection, Vectors, open_vectors, origin
from thrice.producers.environment import paths
from thrice.workers import stack_settings
from thrice.workers.stack_settings import StackSettings

_TRUSTED_SECONDS = 10


class Suggested(NamedTuple):
    """The last pass over a project's turns: a hash of its input, its end, and its CPU time."""

    basis: str
    ended: float
    seconds: float


class Context:
    """What every role has: Redis, leases and settings. It is shared by the process's threads."""

    def __init__(self, redis: Redis, stack: StackSettings | None = None) -> None:
        self.redis = redis
        self.stack = stack or stack_settings.current()
        self.leases = Leases(redis)
        self.stopping = threading.Event()
        rule_stages = ("write", "word") if self.stack.has_llm else ("write",)
        self._triggers = Triggers(on_change=("archive",), on_rule_change=rule_stages)

    def project(self, name: str) -> ProjectStore:
        return ProjectStore(self.redis, name)

    def transaction(
        self, project: str, patience: float = 2.0 * LEASE_SECONDS
    ) -> AbstractContextManager[ProjectTransaction]:
        """Raises `Busy` if another process holds the project for longer than `patience` seconds."""
        return open_transaction(self.redis, self.leases, project, self._triggers, patience)


class Searcher(Context):
    """A role with the model and Qdrant: the keeper, or with a Qdrant server any other."""

    def __init__(self, redis: Redis, home: Path | None = None) -> None:
        # Imported here so that no other role loads NumPy: the supervisor forks.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
        from thrice.pipeline.embedder import Embedder

        super().__init__(redis)
        self.home = home or Path(paths.home())
        self.embedder = Embedder(self.stack.embedding_model)
        self._vectors: Vectors | None = None
        self._prepared: dict[str, float] = {}
        self._locks: dict[str, threading.RLock] = {}

    def lock(self, name: str) -> threading.RLock:
        """The process's lock of this name. A keeper's stage holds its own during each round."""
        return self._locks.setdefault(name, threading.RLock())  # atomic, as a defaultdict is not

    @property
    def vectors(self) -> Vectors:
        with self.lock("client"):
            url, key = self.stack.qdrant_url, self.stack.qdrant_api_key
            self._vectors = self._vectors or open_vectors(url, key, self.home / "qdrant")
            return self._vectors

    def prepare(self, collection: Collection, stage: str) -> Collection:
        """Raise `Unavailable` unless the collection exists, for this stack and this model."""
        if time.monotonic() > self._prepared.get(collection.name, 0):
            found = self.vectors.stamp(collection)
            wanted = (pairing.identity(self.redis), origin(self.embedder.identity))
            if found is None or found[:2] != wanted:
                raise Unavailable(f"the keeper has not made {collection.name} with this model")
            self._prepared[collection.name] = time.monotonic() + _TRUSTED_SECONDS
        return collection

    def recheck_collections(self) -> None:
        """Check each collection again at its next use: a server may have restarted empty."""
        self._prepared.clear()

    def close(self) -> None:
        if self._vectors:
            self._vectors.close()


class Keeper(Searcher):
    """The one role with a disk: it also has the archive and the folders."""

    def __init__(self, redis: Redis, home: Path) -> None:
        from thrice.pipeline.stores.archive import Archive
        from thrice.workers.file_watcher import Watcher

        super().__init__(redis, home)
        self.archive = Archive(home / "archive.db")
        self.watcher = Watcher(redis, self.archive)
        self.suggested: dict[str, Suggested] = {}
        self.behind: dict[tuple[str, str], float] = {}
        """For each stage and project, when the stage began work that it has not yet finished."""

    def check_stores(self) -> None:
        """Raise `Mismatch` if Redis and the archive disagree."""
        if fault := pairing.fault(self.redis, self.archive):
            raise pairing.Mismatch(fault)

    def prepare(self, collection: Collection, stage: str, again: bool = False) -> Collection:
        """Create the collection if need be, and enqueue the `stage` that fills it.

        It is checked once, unless `again` is set.
        """
        from thrice.pipeline.stores.vectors.ownership import ensure

        def refill() -> None:
            (self.archive.examples if stage == "index" else self.archive.patterns).unindex()
            for project in project_names(self.redis):
                schedule.enqueue(self.redis, project, stage)

        if again or collection.name not in self._prepared:
            with self.lock("vectors"):
                self.check_stores()
                ensure(self.vectors, self.archive, collection, self.embedder.identity, refill)
                self._prepared[collection.name] = math.inf
        return collection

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
        """A transaction, after loading these patterns and archiving all counted records."""
        with self.lock("archive"):
            eviction.finish_relearning(self.project(project), self.archive)
            eviction.reload(self.transaction, self.archive, project, patterns)
            with self.transaction(project) as transaction:
                eviction.archive_records(transaction.store, self.archive)
                yield transaction
