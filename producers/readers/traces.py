"""Events from spans of the OpenTelemetry GenAI conventions, OpenInference or the Vercel AI SDK."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from thrice.producers.events.harness_text import user_role
from thrice.producers.readers import model_spans, tool_spans
from thrice.producers.readers.dialogue import TracedRequest
from thrice.producers.readers.evaluations import (
    EVENT,
    Evaluation,
    evaluations_of,
    outcome_id,
    verdict,
)
from thrice.producers.readers.reader import Json, Reader, objects
from thrice.producers.readers.spans import CONVERSATION, Span, is_dumped_span, spans_of

_OPEN_TRACES = 10_000
_AGENT = ("gen_ai.agent.name", "agent.name", "ai.telemetry.functionId", "service.name")


class TraceFile(Reader):
    name = "trace file"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._traces = Traces(user_role())

    @staticmethod
    def recognises(record: Json) -> bool:
        dumped = objects(record.get("spans")) or [record]
        return "resourceSpans" in record or "resourceLogs" in record or is_dumped_span(dumped[0])

    def feed(self, record: Json) -> Iterator[Json]:
        yield from self._traces.events(spans_of(record))
        yield from self._traces.outcomes(evaluations_of(record))


class Memory:
    """Facts about the latest traces. The first value of each stands.

    `episode` (empty if it is the trace) and `project` come from its first batch; `history` says
    that a model's messages were seen; `root` and `span:ID` that the span has arrived. A logged
    `verdict` is `pass:SPAN` or `fail:SPAN`.
    """

    def __init__(self) -> None:
        self._known: OrderedDict[str, dict[str, str]] = OrderedDict()

    def knows(self, trace: str) -> bool:
        return trace in self._known

    def note(self, trace: str, facts: dict[str, str], *wanted: str) -> list[str | None]:
        """Add the facts and, in the same step, read the wanted ones."""
        known = self._known.setdefault(trace, {})
        for name, value in facts.items():
            known.setdefault(name, value)
        if len(self._known) > _OPEN_TRACES:
            self._known.popitem(last=False)
        return [known.get(name) for name in wanted]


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
            if any(map(operation, batch)) or self._memory.knows(trace):
                project = _first(batch, "thrice.project")
                events = self._trace(trace, batch, project)
                yield from ({**event, "project": project} for event in events)

    def outcomes(self, evaluations: Iterable[Evaluation]) -> Iterator[Json]:
        """Logs often overtake spans, so a verdict waits in memory for the span that it judges."""
        for trace, span, success, conversation, project, id in evaluations:
            episode, arrived = conversation, bool(conversation)
            if trace:
                facts = {"verdict": f"{'pass' if success else 'fail'}:{span}"}
                wanted = ("episode", "project", "root", f"span:{span}")
                named, owner, *seen = self._memory.note(trace, facts, *wanted)
                episode, project, arrived = named or trace, owner or project, any(seen)
            if arrived:
                outcome = {"kind": "outcome", "id": id, "episode": episode, "success": success}
                yield {**outcome, "project": project or None}

    def _trace(self, trace: str, spans: list[Span], project: str | None) -> Iterator[Json]:
        has_root = any(span.is_root for span in spans)
        flags = {"root": has_root, "history": any(map(model_spans.history, spans))}
        facts = {"episode": _first(spans, *CONVERSATION) or "", "project": project or ""}
        facts |= {name: "1" for name, is_set in flags.items() if is_set}
        facts |= {f"span:{span.id}": "1" for span in spans}
        episode, has_history, logged = self._memory.note(
            trace, facts, "episode", "history", "verdict"
        )
        turn = TracedRequest(trace, episode, _first(spans, *_AGENT), self._role)
        for span in spans:
            turn.time = span.start or None
            if operation(span) in ("execute_tool", "tool"):
                yield from tool_spans.step(turn, span)
                continue
            yield from turn.read_history(model_spans.history(span))
            if span.is_root and not has_history:
                yield from turn.read_history(model_spans.given(span))
            if not span.is_root:
                yield from turn.answer(model_spans.answer(span))
        label, _, judged = (logged or "").partition(":")
        if label and (has_root or f"span:{judged}" in facts):
            yield turn.event("outcome", outcome_id(trace), success=label == "pass")
        for span in spans:
            turn.time = span.end or None
            if span.is_root:
                yield from turn.answer(model_spans.answer(span))
            if (success := _success(span)) is not None or span.is_root:
                yield turn.event("outcome", f"{trace}:{span.id}:end", success=success)


def operation(span: Span) -> str:
    """What the span stands for; empty if it follows none of the conventions."""
    if span.get("ai.toolCall.name"):
        return "tool"
    named = span.text("gen_ai.operation.name", "openinference.span.kind", "ai.operationId")
    return named.lower() or ("tool" if span.get("gen_ai.tool.name") else "")


def _first(spans: list[Span], *names: str) -> str | None:
    return next(filter(None, (span.text(name) for name in names for span in spans)), None)


def _success(span: Span) -> bool | None:
    stated = verdict(span.events.get(EVENT, {}))
    has_failed = span.is_root and span.failed and not tool_spans.is_paused(span)
    return False if stated is None and has_failed else stated
