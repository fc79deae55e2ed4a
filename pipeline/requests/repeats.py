"""Finds requests that recur in several conversations and are not about one task."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from thrice.pipeline.requests.clauses import Clause, clauses, is_chore, notions_of, things_in
from thrice.pipeline.requests.turns import Turn

RED = "red"
"""The key of all that says that a check was left failing."""
ASKED_SHARE = 0.5
"""Of the conversations that mention a thing, this share must ask for it. Else it is a topic."""
_THING_SHARE = 0.8
_BRIEF = 100
_LONG_SECONDS = 14 * 86400
_BUNCHED = 0.15
"""What is asked only within this share of a long history is the topic of the week."""
_MAX_KEYS = 200
_OVERLAP = 0.5
_RESENT_SECONDS = 3600
_WORTH_RESENDING = 80


class Occurrence(NamedTuple):
    turn: Turn
    clause: Clause
    place: int
    """Among the turn's clauses."""


class Repeat(NamedTuple):
    keys: list[str]
    """The key that it was found by, then other keys that matched the same clauses."""
    occurrences: list[Occurrence]
    companions: list[list[Occurrence]]
    """Other requests that are made in the same turns."""


def repeats(turns: list[Turn], least: int) -> list[Repeat]:
    """The recurring requests, most frequent first. `turns` are in order of time."""
    asked: dict[str, list[Occurrence]] = defaultdict(list)
    mentions: dict[str, set[str]] = defaultdict(set)
    for turn in _without_resent(turns):
        for occurrence in _occurrences(turn, mentions):
            for key in _keys(occurrence):
                asked[key].append(occurrence)
                if occurrence.clause.kind == "ban":
                    for cancelled in (key, *(f"thing {each}" for each in things_in(key))):
                        asked.pop(cancelled.removeprefix("not "), None)
                elif occurrence.clause.standing:
                    asked.pop(f"not {key}", None)
    span = turns[-1].time - turns[0].time if turns else 0
    recurring = [
        key for key, each in asked.items() if _is_recurring(key, each, mentions, least, span)
    ]
    recurring.sort(key=lambda k: (_is_thing(k), -conversations(asked[k]), not is_chore(k), k))
    chosen: list[Repeat] = []
    for key in recurring[:_MAX_KEYS]:
        _place(chosen, key, asked[key])
    return sorted(chosen, key=lambda repeat: -conversations(repeat.occurrences))


def conversations(occurrences: Iterable[Occurrence]) -> int:
    return len({conversation(each.turn) for each in occurrences})


def conversation(turn: Turn) -> str:
    return turn.episode or turn.event


def _without_resent(turns: list[Turn]) -> Iterator[Turn]:
    """The turns, without long opening prompts that were sent again to restart a conversation."""
    seen: dict[str, Turn] = {}
    for turn in turns:
        earlier = seen.setdefault(turn.text[:200], turn)
        is_long_opening = len(turn.text) > _WORTH_RESENDING and not turn.before
        gap = turn.time - earlier.time
        is_resent = is_long_opening and 1 < gap < _RESENT_SECONDS
        if earlier.episode == turn.episode or not is_resent:
            seen[turn.text[:200]] = turn
            yield turn


def _occurrences(turn: Turn, mentions: dict[str, set[str]]) -> Iterator[Occurrence]:
    """The turn's clauses, without the conversation's opening task. Also fills `mentions`."""
    if turn.pasted_red:
        yield Occurrence(turn, Clause(turn.text[:100], "red"), 0)
    for place, clause in enumerate(clauses(turn.text)):
        for notion in clause.notions:
            mentions[notion].add(conversation(turn))
        is_task = not (turn.before or place or clause.continues or clause.standing)
        if not is_task or clause.kind in ("red", "ban", "permission"):
            yield Occurrence(turn, clause, place)


def _keys(occurrence: Occurrence) -> Iterable[str]:
    clause = occurrence.clause
    if clause.kind == "red":
        return [RED]
    follows_work = (
        occurrence.turn.before not in ("", "looked") and len(occurrence.turn.text) <= _BRIEF
    )
    is_plain = clause.kind not in ("ban", "permission")
    return clause.keys | clause.subjects if follows_work and is_plain else clause.keys


def _is_thing(key: str) -> bool:
    return key.startswith("thing ")


def _is_recurring(
    key: str, occurrences: list[Occurrence], mentions: dict[str, set[str]], least: int, span: float
) -> bool:
    """Whether a key is a recurring request. `span` is the time that all turns cover."""
    count = conversations(occurrences)
    if count < least or not any(map(_is_clear, occurrences)):
        return False
    if key == RED or is_chore(key):
        return True
    things = things_in(key)
    mentioned = set.intersection(*(mentions[thing] for thing in things))
    in_hand = [each for each in occurrences if _names_edited_file(each.turn, things)]
    is_manner = key.startswith("manner ")
    if (
        span > _LONG_SECONDS
        and occurrences[-1].turn.time - occurrences[0].turn.time < _BUNCHED * span
    ):
        return False
    if _is_thing(key):  # weaker than a verb with its object, so nearly every mention must ask
        is_clear = conversations(filter(_is_clear, occurrences)) * 2 >= count
        return is_clear and not in_hand and count >= _THING_SHARE * len(mentioned)
    needed = ASKED_SHARE / 2 if is_manner else ASKED_SHARE
    is_asked_for = count >= needed * len(mentioned) and conversations(in_hand) * 2 < count
    return is_asked_for and (is_manner or count >= 2 * least or _are_alike(occurrences))


def _are_alike(occurrences: list[Occurrence]) -> bool:
    """Whether most of the clauses say little besides what they have in common."""
    said = Counter(notion for each in occurrences for notion in each.clause.notions)
    shared = {notion for notion, count in said.items() if count * 2 > len(occurrences)}
    alike = [
        each
        for each in occurrences
        if len(each.clause.notions & shared) * 2 >= len(each.clause.notions)
    ]
    return len(alike) * 2 > len(occurrences)


def _is_clear(occurrence: Occurrence) -> bool:
    """Whether the clause is plainly a request. A remark or a bare name only adds to a count."""
    clause = occurrence.clause
    return clause.continues if clause.kind == "fragment" else clause.kind != "remark"


def _names_edited_file(turn: Turn, things: frozenset[str]) -> bool:
    """Whether the request names a file that the agent had edited before it was made."""
    earlier = (name for name in turn.edited if name not in turn.actions)
    return any(not things.isdisjoint(notions_of(name.replace("_", " "))) for name in earlier)


def _place(chosen: list[Repeat], key: str, occurrences: list[Occurrence]) -> None:
    """Add the key to the repeat whose clauses or turns it shares, or else start a new one."""
    own = {(each.turn.event, each.place) for each in occurrences}
    for repeat in chosen:
        for group in (repeat.occurrences, *repeat.companions):
            shared = len(own & {(e.turn.event, e.place) for e in group})
            if shared > _OVERLAP * len(own) or (shared and _is_thing(key)):
                repeat.keys.append(key)
                return
    for repeat in chosen if not is_chore(key) else ():
        if any(is_chore(other) and things_in(other) < things_in(key) for other in repeat.keys):
            repeat.keys.append(key)  # only a kind of that chore
            return
    events = {each.turn.event for each in occurrences}
    for repeat in chosen:
        theirs = {each.turn.event for each in repeat.occurrences}
        kinds = {repeat.occurrences[0].clause.kind, occurrences[0].clause.kind}
        things = things_in(repeat.keys[0])
        restated = [each for each in occurrences if things <= each.clause.notions]
        if len(things) > 1 and len(restated) * 2 >= len(occurrences):
            repeat.keys.append(key)
            return
        is_helper = key.startswith("named ") and repeat.keys[0].startswith("named ")
        together = len(events & theirs) > _OVERLAP * max(len(events), len(theirs) * _OVERLAP)
        if together and kinds <= {"request", "ban"} and not is_helper:
            repeat.keys.append(key)
            repeat.companions.append(occurrences)
            return
    chosen.append(Repeat([key], occurrences, []))
