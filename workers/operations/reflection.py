"""Reflection: a packet of turns for a model to read, and the checking of what it hands back."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from thrice.pipeline.model.pattern import Pattern, Quote
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.requests import reflection
from thrice.pipeline.requests.reflection import MAX_LESSON, MAX_LESSONS, Lesson, fault_of, short
from thrice.pipeline.requests.suggestions import QUOTE_LENGTH, Choice, quoted_pattern, stated_by
from thrice.pipeline.rules.lifecycle import tidy
from thrice.pipeline.safety.screen import injection_risk, risk
from thrice.pipeline.stores.redis import model_calls
from thrice.pipeline.text.cjk import is_cjk
from thrice.pipeline.text.permission import is_permission
from thrice.producers.events import clean_text
from thrice.workers.context import Context, Keeper
from thrice.workers.jobs.find_requests import suggest
from thrice.workers.operations.listings import Count

MAX_OPEN = 100
"""The most lessons from a model that may wait for review."""
_Size = Annotated[int, Meta(ge=reflection.MIN_PACKET_BYTES, le=reflection.PACKET_BYTES)]
_CURSOR = "reflected"
_TURNS = 1000
_RELATED = 0.3


class PacketView(reflection.Packet):
    until: int
    turns_left: int


class LessonResult(TypedDict):
    text: str
    result: Literal["suggested", "held", "refused"]
    """`held` is for a suggestion that is also risky."""
    rule: str | None
    count: int
    why: str


def packet(
    keeper: Keeper,
    project: str,
    restart: bool = False,
    peek: bool = False,
    size: _Size = reflection.PACKET_BYTES,
) -> PacketView:
    """The next turns. With `peek` the cursor moves only when `submit` is given `until`."""
    archive, store = keeper.archive, keeper.project(project)
    after = 0 if restart else archive.meta(project, _CURSOR) or 0
    rules = sorted(store.rules().values(), key=lambda rule: -rule.count)
    known: reflection.Known = {
        "suggestions": [{"id": r.id, "text": short(r.text)} for r in rules if _is_shown(r)],
        "rules": [short(rule.text) for rule in rules if rule.status == "active"],
        "rejected": [short(r.text) for r in rules if r.dismissed and not risk(r.text)],
    }
    made, until = reflection.packet(known, archive.turns.after(project, after, _TURNS), size)
    until = until or after
    if until:
        archive.set_meta(project, _CURSOR, after if peek else until)
    return {**made, "until": until, "turns_left": archive.turns.count_after(project, until)}


def submit(
    keeper: Keeper,
    project: str,
    lessons: Annotated[list[Lesson], Meta(max_length=MAX_LESSONS)],
    until: Count = 0,
) -> list[LessonResult]:
    """Check each lesson's citations, and make a suggestion of each that passes."""
    with keeper.lock("listen"):
        results = [_add_lesson(keeper, project, lesson) for lesson in lessons]
        suggest(keeper, project)
    if until and keeper.archive.turns.after(project, until - 1, 1):
        keeper.archive.set_meta(project, _CURSOR, until)
    return results


def reserve_model_call(context: Context, project: str, cap: Count) -> bool:
    """Count one call of the language model. Return False if the daily cap is reached."""
    return model_calls.take(context.redis, cap)


def _is_shown(rule: Rule) -> bool:
    return rule.is_open_suggestion and not risk(rule.text)


def _add_lesson(keeper: Keeper, project: str, lesson: Lesson) -> LessonResult:
    text = tidy(lesson.text)

    def refusal(why: str) -> LessonResult:
        return {
            "text": text[:MAX_LESSON],
            "result": "refused",
            "rule": None,
            "count": 0,
            "why": why,
        }

    quotes, why = _quotes(keeper, project, lesson)
    if why := _fault_in(text) or why:
        return refusal(why)
    store = keeper.project(project)
    rules = store.rules()
    patterns = store.patterns(rules)
    open_ = {rule.id: patterns[id] for id, rule in rules.items() if rule.is_open_suggestion}
    replaced = open_.get(lesson.replaces or "")
    if lesson.replaces and not replaced:
        return refusal(f"there is no open suggestion {lesson.replaces[:40]!r} to replace")
    if replaced and not _rewords(keeper, text, quotes, replaced):
        return refusal(f"it is about something else than suggestion {lesson.replaces}")
    pattern = _pattern(project, text, quotes, replaced, patterns)
    decided = [(patterns[id], rule) for id, rule in rules.items() if rule.id not in open_]
    if rule := stated_by(pattern, decided, keeper.embedder.similarity):
        did = "was rejected" if rule.dismissed else "is there"
        return refusal(f"rule {rule.id}, which says the same, {did} already")
    if sum(each.origin == "reflection" for each in open_.values()) >= MAX_OPEN:
        return refusal(f"{MAX_OPEN} such lessons wait already; run `thrice review`")
    with keeper.editing(project, pattern.id) as transaction:
        transaction.learner.suggest(Choice([pattern], []))
        rule = transaction.learner.rules[pattern.id]
    return {
        "text": rule.text,
        "result": "held" if risk(rule.text) else "suggested",
        "rule": rule.id,
        "count": rule.count,
        "why": rule.why,
    }


def _rewords(keeper: Keeper, text: str, quotes: list[Quote], old: Pattern) -> bool:
    """Whether the lesson may take over a suggestion's evidence."""
    theirs = [old.first.lesson, *(quote.text for quote in old.quotes)]
    if is_cjk(text + old.first.lesson):
        return not {quote.event for quote in quotes}.isdisjoint(each.event for each in old.quotes)
    return max(keeper.embedder.similarity(text, each) for each in theirs) >= _RELATED


def _pattern(
    project: str,
    text: str,
    quotes: list[Quote],
    replaced: Pattern | None,
    known: dict[str, Pattern],
) -> Pattern:
    """The lesson's pattern, with the quotes of the one it replaces and of the same words before."""
    pattern = quoted_pattern(project, "reflection", text, text, text, quotes)
    earlier = [each for each in (replaced, known.get(pattern.id)) if each]
    quotes = [*(quote for each in earlier for quote in each.quotes), *quotes]
    pattern = quoted_pattern(project, "reflection", text, text, text, quotes)
    pattern.runs = max([pattern.runs, *(each.runs for each in earlier)])
    ids = {id for each in earlier for id in (each.id, *each.replaces)}
    pattern.replaces = sorted(ids - {pattern.id})
    return pattern


def _fault_in(text: str) -> str:
    if not text or len(text) > MAX_LESSON:
        return f"a lesson's text has 1 to {MAX_LESSON} characters"
    if is_permission(text):
        return "permission to commit, push, merge, delete or deploy is given for one time"
    return injection_risk(text) or ""


def _quotes(keeper: Keeper, project: str, lesson: Lesson) -> tuple[list[Quote], str]:
    """The quotes that the citations refer to, or else why one citation is invalid."""
    quotes = []
    for citation in lesson.citations:
        turn = keeper.archive.turns.get(project, citation.event)
        event = keeper.archive.episodes.find(
            project, citation.event, turn.episode if turn else None
        )
        citation.quote = clean_text(citation.quote)
        if (why := fault_of(citation, event)) or event is None:
            return [], why
        conversation = event.get("episode", event["id"])
        words = " ".join(citation.quote.split())[:QUOTE_LENGTH]
        quotes.append(Quote(event["id"], conversation, event["time"], words))
    return quotes, "" if quotes else "it cites no event"
