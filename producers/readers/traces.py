"""Events from spans that follow the OpenTelemetry GenAI or the OpenInference conventions."""

import re
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from thrice.producers.machine_text import never_ran, user_role
from thrice.producers.readers.dialogue import Turn
from thrice.producers.readers.reader import (
    Json,
    Reader,
    decoded,
    objects,
    result_text,
    role_of,
    text_of,
)
from thrice.producers.readers.spans import Span, is_dumped_span, spans_of

_OPEN_TRACES = 10_000
_FLAT_MESSAGE = re.compile(
    r"llm\.(input|output)_messages\.([0-9]{1,6})\.message\."
    r"(role|content|contents\.[0-9]{1,6}\.message_content\.text)"
)
_VERDICTS = {
    **dict.fromkeys(("pass", "passed", "correct", "success"), True),
    **dict.fromkeys(("fail", "failed", "incorrect", "failure"), False),
}


class TraceFile(Reader):
    name = "trace file"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._traces = Traces(user_role())

    @staticmethod
    def recognises(record: Json) -> bool:
        dumped = objects(record.get("spans")) or [record]
        return "resourceSpans" in record or is_dumped_span(dumped[0])

    def feed(self, record: Json) -> Iterator[Json]:
        return self._traces.events(spans_of(record))


class Memory:
    """What is known of the latest traces."""

    def __init__(self) -> None:
        self._known: OrderedDict[str, tuple[str | None, bool]] = OrderedDict()

    def knows(self, trace: str) -> bool:
        return trace in self._known

    def note(self, trace: str, episode: str | None, has_history: bool) -> tuple[str | None, bool]:
        """The episode that it was first given, and whether any batch has had its messages."""
        episode, had_history = self._known.get(trace, (episode, False))
        self._known[trace] = known = episode, had_history or has_history
        if len(self._known) > _OPEN_TRACES:
            self._known.popitem(last=False)
        return known


class Traces:
    """A trace may arrive in several batches, children first, and must stay in one episode.

    A batch that is sent again gives the same events with the same ids.
    """

    def __init__(self, role: str, memory: Memory | None = None) -> None:
        self._role, self._memory = role, memory or Memory()

    def events(self, spans: Iterable[Span]) -> Iterator[Json]:
        by_trace = defaultdict(list)
        for span in sorted(spans, key=lambda span: span.start or 0):
            by_trace[span.trace].append(span)
        for trace, batch in by_trace.items():
            if any(map(_operation, batch)) or self._memory.knows(trace):
                project = _first(batch, "thrice.project")
                events = self._trace(trace, batch)
                yield from ({**event, "project": project} for event in events)

    def _trace(self, trace: str, spans: list[Span]) -> Iterator[Json]:
        episode = _first(spans, "gen_ai.conversation.id", "session.id")
        has_history = any(_messages(span, "input") for span in spans)
        episode, has_history = self._memory.note(trace, episode, has_history)
        agent = _first(spans, "gen_ai.agent.name", "agent.name", "service.name")
        turn = Turn(trace, episode, agent, self._role)
        for span in spans:
            turn.time = span.start or None
            if _operation(span) in ("execute_tool", "tool"):
                yield from _step(turn, span)
                continue
            yield from turn.hear(_messages(span, "input"))
            if span.is_root and not has_history:
                yield from turn.hear([("user", span.text("input.value"))])
            if not span.is_root:
                yield from turn.answer(_answer(span))
        for span in spans:
            turn.time = span.end or None
            if span.is_root:
                yield from turn.answer(_answer(span))
            if (success := _success(span)) is not None or span.is_root:
                yield turn.event("outcome", f"{trace}:{span.id}:end", success=success)


def _operation(span: Span) -> str:
    named = span.text("gen_ai.operation.name", "openinference.span.kind").lower()
    return named or ("tool" if span.get("gen_ai.tool.name") else "")


def _first(spans: list[Span], *names: str) -> str | None:
    return next(filter(None, (span.text(name) for name in names for span in spans)), None)


def _step(turn: Turn, span: Span) -> Iterator[Json]:
    call_id = span.text("gen_ai.tool.call.id", "tool.id")
    id = f"{turn.id}:{span.id}:{call_id}".rstrip(":")
    tool = span.text("gen_ai.tool.name", "tool.name") or span.name.removeprefix("execute_tool ")
    arguments = span.get("gen_ai.tool.call.arguments", "gen_ai.tool.args", "input.value")
    output = result_text(span.get("gen_ai.tool.call.result", "gen_ai.output", "output.value"))
    error = _error(span, output)
    if error and never_ran(cause := error.partition("Error: ")[2] or error):
        yield from turn.unrun(id, cause)
    else:
        yield turn.step(id, tool, decoded(arguments), {"output": output, "error": error or False})


def _error(span: Span, output: str) -> str | None:
    if not (span.failed or span.get("error.type")):
        return None
    exception = span.attributes | span.events.get("exception", {})
    kind = text_of(exception.get("exception.type")) or span.text("error.type")
    message = text_of(exception.get("exception.message")) or span.message or output
    if kind and message and kind.rpartition(".")[2] not in message:
        return f"{kind}: {message}"
    return message or kind or "The tool failed."


def _messages(span: Span, side: str) -> list[tuple[object, str]]:
    messages = objects(decoded(span.get(f"gen_ai.{side}.messages")))
    flat: defaultdict[int, Json] = defaultdict(lambda: {"content": []})
    for name in span.attributes:
        if (found := _FLAT_MESSAGE.fullmatch(name)) and found[1] == side:
            if found[3] == "role":
                flat[int(found[2])]["role"] = span.get(name)
            else:
                flat[int(found[2])]["content"].append(span.get(name))
    messages = messages or [flat[index] for index in sorted(flat)]
    return [(role_of(message), _text(message)) for message in messages]


def _text(message: Json) -> str:
    parts = [p.get("content") for p in objects(message.get("parts")) if p.get("type") == "text"]
    return text_of(parts or message.get("content"))


def _answer(span: Span) -> str:
    return "\n".join(text for _, text in _messages(span, "output"))


def _success(span: Span) -> bool | None:
    evaluation = span.events.get("gen_ai.evaluation.result", {})
    verdict = _VERDICTS.get(str(evaluation.get("gen_ai.evaluation.score.label")).lower())
    return False if verdict is None and span.is_root and span.failed else verdict
