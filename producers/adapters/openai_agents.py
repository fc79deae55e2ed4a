"""The OpenAI Agents SDK: `agents.add_trace_processor(ThriceProcessor())`."""

import logging
from functools import cache
from typing import Any

from agents.tracing import (
    AgentSpanData,
    FunctionSpanData,
    GenerationSpanData,
    ResponseSpanData,
    Span,
    Trace,
    TracingProcessor,
)

from thrice.producers.adapters.observer import Observer
from thrice.producers.client.sync import Client
from thrice.producers.readers.reader import decoded, objects, part, result_text, text_of

_WITHHELD = "Error details are redacted."


class ThriceProcessor(TracingProcessor):
    """Publishes prompts, answers and tool calls. Traces that share a `group_id` are one episode.

    The person who prompts is a `customer`, unless `user_role` or `THRICE_USER_ROLE` is `user`.
    """

    def __init__(self, client: Client | None = None, *, user_role: str | None = None) -> None:
        self._observer = Observer(client, user_role, "openai-agents")
        self._failed: set[str] = set()

    def on_trace_start(self, trace: Trace) -> None:
        self._observer.start(trace.trace_id, None, conversation=getattr(trace, "group_id", None))

    def on_trace_end(self, trace: Trace) -> None:
        self._observer.end(trace.trace_id, failed=trace.trace_id in self._failed)
        self._failed.discard(trace.trace_id)

    def on_span_start(self, span: Span[Any]) -> None:
        is_tool = isinstance(span.span_data, FunctionSpanData)
        self._observer.start(span.span_id, span.parent_id or span.trace_id, is_tool=is_tool)

    def on_span_end(self, span: Span[Any]) -> None:
        data, id = span.span_data, span.span_id
        if isinstance(data, FunctionSpanData):
            self._call(span, data)
        elif isinstance(data, ResponseSpanData):
            self._observer.prompt(id, _history(data.input))
            self._observer.answer(id, data.response.output_text if data.response else "")
        elif isinstance(data, GenerationSpanData):
            self._observer.prompt(id, _history(data.input))
            self._observer.answer(id, _answer(data.output))
        elif isinstance(data, AgentSpanData) and span.error:
            self._failed.add(span.trace_id)
        self._observer.end(id)

    def force_flush(self) -> None:
        self._observer.flush()

    def shutdown(self) -> None:
        self._observer.flush()

    def _call(self, span: Span[Any], data: FunctionSpanData) -> None:
        # The error's `message` is a fixed phrase; the cause is in its `data`.
        details = part(span.error, "data")
        error = text_of(details.get("error") or part(span.error).get("message"))
        if error.endswith(("was manually rejected by user.", "span cancelled")):
            return
        if error.endswith(_WITHHELD):
            _advise(data.name)
            error = result_text(data.output) or "The tool failed."
        # A call that waits for approval has no result yet, and gets a new span once it runs.
        if error or data.output is not None:
            arguments, output = decoded(data.input), result_text(data.output)
            self._observer.step(span.span_id, data.name, arguments, output, error or None)


@cache
def _advise(tool: str) -> None:
    logging.getLogger("thrice").warning(
        "The SDK keeps the cause of %s's errors out of its traces, so thrice cannot learn it. "
        "Give the tool a failure_error_function, and leave trace_include_sensitive_data on.",
        tool,
    )


def _history(items: object) -> list[tuple[object, str]]:
    if isinstance(items, str):
        return [("user", items)]
    # Calls and their results have no role, and show that the prompt was answered.
    return [(item.get("role", "tool"), text_of(item.get("content"))) for item in objects(items)]


def _answer(output: object) -> str:
    """A streamed answer is recorded as a whole response, any other as a message."""
    items = [item for whole in objects(output) for item in objects(whole.get("output")) or [whole]]
    return "".join(text_of(i.get("content")) for i in items if i.get("role") == "assistant")
