"""Chooses the suggestions: lessons that are offered for review, and are not yet rules."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from thrice.pipeline.grouping.counting import new_pattern
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Origin, Pattern, Quote
from thrice.pipeline.model.record import Record
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.requests import wording
from thrice.pipeline.requests.clauses import start_of
from thrice.pipeline.requests.repeats import Occurrence, conversation, repeats
from thrice.pipeline.requests.turns import Turn
from thrice.pipeline.safety.portable import portable
from thrice.pipeline.safety.screen import risk
from thrice.pipeline.text.cjk import cjk_terms, is_cjk
from thrice.pipeline.text.concepts import concepts
from thrice.pipeline.text.conflict import conflicts
from thrice.pipeline.text.paraphrase import name_different_things
from thrice.pipeline.text.permission import is_permission

Similarity = Callable[[str, str], float]

MAX_TURNS = 5000
"""Requests are counted among this many of a project's latest turns."""
MAX_SUGGESTIONS = 40
MAX_QUOTES = 12
QUOTE_LENGTH = 200
SAME = 0.72
"""The cosine at which two lessons are one."""
SAME_AS_REJECTED = 0.6
SAME_SUBJECT = 0.45
"""The cosine needed if the concepts of one lesson are all in the other."""


class Choice(NamedTuple):
    offered: list[Pattern]
    withdrawn: list[Pattern]


def patterns_in(
    project: str, turns: list[Turn], least: int, known: Iterable[Pattern]
) -> list[Pattern]:
    """The patterns of repeated requests, then of agents' notes. Those `known` keep their ids."""
    turns = sorted(turns, key=lambda turn: turn.time)
    ids = {each.first.template: each.id for each in known if each.origin == "request"}
    actions = Counter(action for turn in turns for action in turn.actions)
    found = []
    for repeat in repeats(turns, least):
        key = next((key for key in repeat.keys if key in ids), repeat.keys[0])
        words = wording.core(repeat), wording.rule_text(repeat, turns, actions)
        pattern = quoted_pattern(project, "request", key, *words, map(_quote, repeat.occurrences))
        pattern.suggested = not wording.is_standing(repeat, least)
        found.append(pattern)
    notes: dict[str, list[Quote]] = defaultdict(list)
    for turn in reversed(turns):
        for note in turn.notes:
            said = turn.text if concepts(note) & concepts(turn.text[:1000]) else portable(note)
            notes[note].append(Quote(turn.event, conversation(turn), turn.time, _short(said)))
    for note, quotes in notes.items():
        found.append(quoted_pattern(project, "note", note, note, note.rstrip(".") + ".", quotes))
    return found


def evidence_weight(pattern: Pattern) -> int:
    """The weight of one conversation: 2 for a person's words, 1 for an agent's note, 3 for both."""
    if pattern.origin != "note":
        return 2
    return 1 if all(quote.text == _short(pattern.first.cause) for quote in pattern.quotes) else 3


def is_lasting(pattern: Pattern) -> bool:
    """Whether it is a user's correction that would hold for later tasks, and has no rule yet."""
    is_said = any(each.first.lasting and each.first.source == "user" for each in pattern.variants)
    return is_said and pattern.reason == "below_threshold" and pattern.count > 0


def quoted_pattern(
    project: str, origin: Origin, key: str, core: str, lesson: str, quotes: Iterable[Quote]
) -> Pattern:
    """A suggestion that rests on people's words and has no records. `key` identifies it."""
    once = list({each.episode: each for each in sorted(quotes, key=lambda q: q.time)}.values())
    fingerprint, core, lesson = digest(origin, key), portable(core), portable(lesson)
    first = Record(
        id=fingerprint,
        event="",
        project=project,
        time=once[0].time,
        type="CORRECTION",
        title=core[:80],
        cause=core,
        lesson=lesson,
        template=key if origin == "request" else "",
        fingerprint=fingerprint,
        run=fingerprint,
        source="user",
    )
    pattern = replace(new_pattern(first), origin=origin, suggested=True, runs=len(once))
    pattern.quotes = once[-MAX_QUOTES:]
    pattern.variants[0].last_seen = once[-1].time
    return pattern


def choose(
    wanted: list[Pattern],
    patterns: Mapping[str, Pattern],
    rules: Mapping[str, Rule],
    similarity: Similarity | None,
) -> Choice:
    """Choose those of `wanted` (best first) that say something new. `patterns` are the rules'."""
    open_ = {id for id, rule in rules.items() if rule.is_open_suggestion and id in patterns}
    reflections = [patterns[id] for id in open_ if patterns[id].origin == "reflection"]
    settled = [(patterns[id], rules[id]) for id in sorted(patterns.keys() & rules.keys() - open_)]
    rejected = {id for id, rule in rules.items() if rule.dismissed}
    replaced = {id for key in patterns.keys() - rejected for id in patterns[key].replaces}
    offered: list[Pattern] = []
    for pattern in (*reflections, *wanted):
        if pattern.id in rules and pattern.id not in open_:
            continue
        is_fit = pattern.origin == "reflection" or not _is_unfit(pattern)
        if not is_fit or pattern.id in replaced or stated_by(pattern, settled, similarity):
            continue
        if not any(_displaces(other, pattern, similarity) for other in offered):
            offered.append(pattern)
        if len(offered) == len(reflections) + MAX_SUGGESTIONS:
            break
    withdrawn = open_ - {pattern.id for pattern in offered}
    recounted = [each for each in wanted if each.origin and each.id in rules.keys() - open_]
    return Choice(offered + recounted, [patterns[id] for id in sorted(withdrawn)])


def stated_by(
    pattern: Pattern, settled: Iterable[tuple[Pattern, Rule]], similarity: Similarity | None
) -> Rule | None:
    """The rule that says the same already, or that did and was rejected."""
    for other, rule in settled:
        if other.first.source == "tool" or (rule.status == "retired" and not rule.dismissed):
            continue
        least = SAME_AS_REJECTED if rule.dismissed else SAME
        texts = dict.fromkeys(_wordings(other, rule))
        if any(_same(_core(pattern), text, similarity, least) for text in texts):
            return rule
        if rule.dismissed and _rests_on(pattern, other):
            return rule
    return None


def _rests_on(pattern: Pattern, other: Pattern) -> bool:
    """Whether a model drew the lesson from the other's very turns, and on the same subject."""
    events = {quote.event for quote in other.quotes} | {v.first.event for v in other.variants}
    is_cited = pattern.origin == "reflection" and all(q.event in events for q in pattern.quotes)
    return is_cited and not concepts(_core(pattern)).isdisjoint(concepts(_core(other)))


def _wordings(pattern: Pattern, rule: Rule) -> Iterator[str]:
    yield _core(pattern)
    if rule.edited:
        yield rule.text


def _core(pattern: Pattern) -> str:
    return pattern.first.cause if pattern.origin else pattern.first.lesson or pattern.first.cause


def _is_unfit(pattern: Pattern) -> bool:
    lesson = pattern.first.lesson
    return is_permission(lesson) or (
        (pattern.suggested or not pattern.origin) and bool(risk(lesson))
    )


def _displaces(better: Pattern, pattern: Pattern, similarity: Similarity | None) -> bool:
    """Whether `better` says the same as `pattern`, or says the opposite and is newer."""
    if better.origin == pattern.origin and better.origin in ("request", "reflection"):
        return False
    is_noted = better.origin == "note" and evidence_weight(better) > 1
    if is_noted and any(quote.event == pattern.first.event != "" for quote in better.quotes):
        return True  # the agent wrote this very correction down
    if better.origin == "reflection" and better.runs * 2 < pattern.runs:
        return False
    if conflicts(_core(better), _core(pattern)):
        return better.last_seen >= pattern.last_seen
    return _same(_core(better), _core(pattern), similarity, SAME)


def _same(one: str, other: str, similarity: Similarity | None, least: float) -> bool:
    if conflicts(one, other) or name_different_things(one, other):
        return False
    if is_cjk(one) or is_cjk(other):
        mine, theirs = set(cjk_terms(one)), set(cjk_terms(other))
        return len(mine & theirs) * 2 > len(mine | theirs)
    fewer, more = sorted((concepts(one), concepts(other)), key=len)
    if similarity is None:
        return bool(fewer) and fewer == more
    is_about_the_same = bool(fewer) and fewer <= more and len(more) <= 3 * len(fewer)
    return similarity(one, other) >= (SAME_SUBJECT if is_about_the_same else least)


def _quote(occurrence: Occurrence) -> Quote:
    """A quote of the turn. A long one is quoted from the request on."""
    turn, text = occurrence.turn, " ".join(occurrence.turn.text.split())
    start = start_of(occurrence.clause, text) if len(text) > QUOTE_LENGTH else 0
    shown = f"…{text[start:]}" if start > 0 else text or "(pasted the output of a failing check)"
    return Quote(turn.event, conversation(turn), turn.time, _short(shown))


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= QUOTE_LENGTH else line[: QUOTE_LENGTH - 1] + "…"
