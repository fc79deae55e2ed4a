"""The `listen` stage: extract what people typed from archived events, and update suggestions."""

import time
from collections.abc import Iterable, Iterator
from itertools import takewhile

from thrice.pipeline.examples.inference import accepts
from thrice.pipeline.model.chunk import peek, unpack
from thrice.pipeline.model.ids import digest
from thrice.pipeline.requests.suggestions import (
    MAX_SUGGESTIONS,
    MAX_TURNS,
    choose,
    is_lasting,
    patterns_in,
)
from thrice.pipeline.requests.turns import TurnBuilder, is_user_message
from thrice.pipeline.stores.archive.turns import CURSOR
from thrice.pipeline.stores.redis import schedule
from thrice.producers.events import Event
from thrice.workers.context import Keeper, Suggested

CHUNKS = 400
CHEAP_SECONDS = 0.05
REST = 4
"""After a pass that took more than `CHEAP_SECONDS`, the next waits this many times as long."""


def find_requests(keeper: Keeper, project: str) -> bool:
    """Read new events, then update the suggestions.

    After a slow pass the next is put off, and skipped if `_basis` is unchanged: only wording could
    differ.
    """
    if _read(keeper, project):
        return True
    last, basis = keeper.suggested.get(project), _basis(keeper, project)
    is_early = last is not None and time.monotonic() < last.ended + REST * last.seconds
    if last and is_early and last.seconds > CHEAP_SECONDS:
        return basis != last.basis and not keeper.stopping.wait(0.02)
    started = time.thread_time()
    suggest(keeper, project)
    seconds = time.thread_time() - started
    keeper.suggested[project] = Suggested(_basis(keeper, project), time.monotonic(), seconds)
    return False


def suggest(keeper: Keeper, project: str) -> None:
    """Add and withdraw suggestions. The model runs first, as a transaction blocks counting."""
    store, archive = keeper.project(project), keeper.archive
    turns, rules = archive.turns.newest(project, MAX_TURNS), store.rules()
    if not turns and not any(rule.suggested for rule in rules.values()):
        return
    patterns = store.patterns(rules)
    wanted = patterns_in(project, turns, store.settings().min_count, patterns.values())
    wanted += filter(is_lasting, archive.patterns.lasting(project, MAX_SUGGESTIONS))
    choice = choose(wanted, patterns, rules, keeper.embedder.similarity)
    if ids := [pattern.id for pattern in (*choice.offered, *choice.withdrawn)]:
        with keeper.editing(project, *ids) as transaction:
            transaction.learner.suggest(choice)


def _basis(keeper: Keeper, project: str) -> str:
    """A hash that changes whenever there may be other suggestions."""
    store, archive = keeper.project(project), keeper.archive
    rules = sorted(f"{rule.id} {rule.status}" for rule in store.rules().values())
    lasting = (each.id for each in archive.patterns.lasting(project, MAX_SUGGESTIONS))
    turns = archive.turns.count_after(project, 0)
    return digest(str(turns), str(store.settings().min_count), *rules, *lasting)


def _read(keeper: Keeper, project: str) -> bool:
    """Store the turns of the next chunks, and return whether more are left.

    Most episodes of a fleet have no turn, and are passed over without being unpacked.
    """
    archive, listener = keeper.archive, TurnBuilder()
    chunks = archive.episodes.packed_after(project, archive.meta(project, CURSOR) or 0, CHUNKS)
    if not chunks:
        return False
    listener.latest = archive.turns.last_of(project, {episode for _, episode, _ in chunks} - {""})
    concluded = set()
    for _, episode, data in chunks:
        speaks, commits = peek(data)
        if commits:
            concluded.add(episode)
        if speaks or episode in listener.latest:
            events = unpack(data)
            if episode and episode not in listener.latest and any(map(is_user_message, events)):
                events[:0] = _before(events[0], archive.episodes.events(project, episode))
            for event in events:
                listener.take(event)
    turns = listener.turns.values()
    concluded |= {turn.episode for turn in turns if turn.before == "edited" and accepts(turn.text)}
    if concluded:  # a task may have succeeded, long before its conversation ends
        archive.episodes.reopen(project, concluded)
        schedule.enqueue(keeper.redis, project, "index")
    archive.turns.put(project, turns, chunks[-1][0])
    return len(chunks) == CHUNKS


def _before(first: Event, events: Iterable[Event]) -> Iterator[Event]:
    return takewhile(lambda event: event["id"] != first["id"], events)
