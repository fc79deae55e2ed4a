"""Adding a project's examples to the archive, rating them, and choosing which are served."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import dropwhile

from msgspec import json

from thrice.pipeline.examples.contest import Checkpoint, new_contest
from thrice.pipeline.examples.curation import Curation
from thrice.pipeline.examples.exemplars import EVERY_DATABASE, best_per_database
from thrice.pipeline.examples.inference import inferred, may_succeed
from thrice.pipeline.examples.screen import is_example, screened
from thrice.pipeline.examples.trajectory import Trajectory, trajectories
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.stores.archive import Archive
from thrice.pipeline.stores.archive.attempts import Retrieval
from thrice.pipeline.stores.archive.episodes import Bookmark
from thrice.producers.events import Event

LONG_EPISODE = 1000

Fresh = list[tuple[str, Trajectory]]


def fresh_trajectories(
    archive: Archive, project: str, episode: str, settings: Settings
) -> tuple[Fresh, Bookmark | None]:
    """An episode's trajectories that the archive lacks: screened, in order, each with its id.

    A long episode also gets a bookmark, to store once they are added, from which the next call
    reads on.
    """
    infers = not archive.episodes.is_decided(project, episode)
    if infers and not settings.infer_successes:
        return [], None
    if (start := archive.episodes.bookmark(project, episode)).inferred != infers:
        start = Bookmark(inferred=infers)
    placed = archive.episodes.placed_events(project, episode, start.chunk)
    if infers and not start.chunk:
        whole = list(placed)
        placed = iter(whole if may_succeed(event for _, event in whole) else ())
    reading = _Reading(dropwhile(lambda each: start.event not in ("", each[1]["id"]), placed))
    found = inferred(reading, settings.detect) if infers else trajectories(reading)
    fresh, bookmark = [], None
    for at, each in enumerate(found, start.earlier):
        if not archive.attempts.has(
            project, id := digest(episode, *["inferred"] * infers, str(at))
        ):
            fresh.append((id, screened(each)))
        if reading.at and (start.chunk or reading.count > LONG_EPISODE):
            bookmark = Bookmark(*reading.at, at + 1, infers)
    return fresh, bookmark


class _Reading:
    """Iterates over events and keeps the position of the last one given out.

    A trajectory is yielded at the first event of the next one, so `at` is then where that one
    begins.
    """

    def __init__(self, placed: Iterable[tuple[int, Event]]) -> None:
        self._placed = placed
        self.at: tuple[int, str] | None = None
        self.count = 0

    def __iter__(self) -> Iterator[Event]:
        for chunk, event in self._placed:
            self.at, self.count = (chunk, event["id"]), self.count + 1
            yield event
        self.at = None


def curation_of(archive: Archive, project: str) -> Curation:
    return json.decode(archive.meta(project, "curation") or b"{}", type=Curation)


class Curator:
    """The changes of one `curating` transaction."""

    def __init__(self, archive: Archive, project: str, reindex_rated: bool) -> None:
        self._archive, self._project = archive, project
        self._reindex_rated = reindex_rated
        self.state = curation_of(archive, project)
        self._rate_before = self.state.success_rate
        self._tasks: set[str] = set()
        """The tasks whose best example may have changed."""
        self._every_task = False

    def follow(self, settings: Settings) -> None:
        """Apply the settings. A new number of databases restarts the contest with all examples."""
        if max(settings.populations, 1) != len(self.state.contest.databases):
            self.state.contest = new_contest(settings.populations)
            self._archive.retrievals.disband(self._project)
            self.pool(culled_too=True)
        if settings.best_example_only != self.state.exemplars:
            self.state.exemplars, self._every_task = settings.best_example_only, True

    def take(self, episode: str, fresh: Fresh) -> None:
        """Add those of an episode's trajectories that have an outcome, crediting what they used."""
        waiting = deque(self._archive.retrievals.of(self._project, episode))
        for at, (id, trajectory) in enumerate(fresh):
            # A lookup belongs to the trajectory that was under way, or else to the one to come.
            until = fresh[at + 1][1].started if at + 1 < len(fresh) else float("inf")
            own = []
            while waiting and waiting[0].time < until:
                own.append(waiting.popleft())
            if trajectory.success is not None:
                self._add(id, episode, trajectory, own)
                self._archive.retrievals.remove([] if trajectory.inferred else own)

    def replace_worst(self, checkpoint: Checkpoint) -> None:
        """Make the database that lost at a checkpoint a copy of the best one."""
        if checkpoint.replaced is not None:
            self._archive.examples.copy_database(
                self._project, checkpoint.best, checkpoint.replaced
            )
            self._every_task = True

    def pool(self, culled_too: bool = False) -> None:
        """Give every database the examples of all, and with `culled_too` those dropped earlier."""
        self._archive.examples.pool(self._project, culled_too)
        self._every_task = True

    def reopen(self, task: str) -> None:
        """Choose the task's best example again."""
        self._tasks.add(task)

    def finish(self) -> None:
        """Choose the served examples of each task that may have changed, and store the state."""
        examples, rate = self._archive.examples, self.state.success_rate
        if rate != self._rate_before:  # an unrated example's quality is the success rate
            self._tasks |= examples.contested(self._project, *sorted((rate, self._rate_before)))
        existing = (1 << len(self.state.contest.databases)) - 1
        seats: dict[str, int] = {}
        for rivals in examples.rivals(self._project, None if self._every_task else self._tasks):
            best = self.state.exemplars
            seats |= best_per_database(rivals, rate) if best else {r.id: r.members for r in rivals}
        examples.set_serves(self._project, {id: bits & existing for id, bits in seats.items()})
        self._archive.set_meta(self._project, "curation", json.encode(self.state))

    def _add(self, id: str, episode: str, made: Trajectory, retrievals: list[Retrieval]) -> None:
        self._archive.attempts.add(self._project, id, episode, made)
        success = bool(made.success)
        task = id if made.seed else made.task or id  # a seed competes with no other example
        database = None if made.inferred else self._database_of(retrievals)
        if is_example(made):
            members = EVERY_DATABASE if database is None else 1 << database
            self._archive.examples.add(self._project, id, episode, task, made.length, members)
            self.reopen(task)
        if made.seed or made.inferred:
            return
        self.state.attempts += 1
        self.state.successes += success
        self._credit(retrievals, task, success)
        if database is not None and (checkpoint := self.state.contest.note(database, success)):
            self.replace_worst(checkpoint)

    def _database_of(self, retrievals: list[Retrieval]) -> int | None:
        """The database that an attempt's last lookup used, unless settings have removed it."""
        contest = self.state.contest
        drawn = retrievals[-1].population if retrievals and contest.is_on else None
        return drawn if drawn in range(len(contest.databases)) else None

    def _credit(self, retrievals: list[Retrieval], task: str, success: bool) -> None:
        times = Counter(id for retrieval in retrievals for id in retrieval.examples)
        if not times:
            return
        entries = self._archive.examples.get(self._project, times).values()
        for entry in entries:
            entry.credit.add(task, success, times[entry.id])
            self.reopen(entry.task)
        credits = {entry.id: entry.credit for entry in entries}
        self._archive.examples.set_credits(self._project, credits, self._reindex_rated)


@contextmanager
def curating(
    archive: Archive, project: str, settings: Settings, reindex_rated: bool = False
) -> Iterator[Curator]:
    """A transaction on the project's examples. It blocks other writes, so do nothing slow in it.

    `reindex_rated` is for a Qdrant server, whose points hold their examples' quality.
    """
    with archive.database.writing(durable=False):
        curator = Curator(archive, project, reindex_rated)
        curator.follow(settings)
        yield curator
        curator.finish()


def database_for(archive: Archive, project: str, episode: str, databases: int) -> int:
    """The database that answers an episode's lookups. New episodes get them in rotation."""
    with archive.database.writing(durable=False):
        earlier = archive.retrievals.of(project, episode)
        if earlier and (drawn := earlier[-1].population) is not None:
            return drawn
        turn: int = archive.meta(project, "turn") or 0
        archive.set_meta(project, "turn", turn + 1)
        archive.retrievals.add(project, episode, turn % databases, [])
        return turn % databases
