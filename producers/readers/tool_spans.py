"""The step that a tool's span describes."""

import re
from collections.abc import Iterator

from thrice.producers.events.harness_text import never_ran
from thrice.producers.readers.dialogue import TracedRequest
from thrice.producers.readers.reader import Json, decoded, part, result_text, text_of
from thrice.producers.readers.spans import Span

_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.args", "tool_arguments"),
    *("ai.toolCall.args", "ai.toolCall.input", "input.value"),
)
_RESULT = (
    *("gen_ai.tool.call.result", "gen_ai.output", "tool_response"),
    *("ai.toolCall.result", "ai.toolCall.output", "output.value"),
)
# Exceptions by which LangGraph, Pydantic AI and Python pause, steer or cancel a run.
_CONTROL_FLOW = re.compile(
    r"(?:\w{1,60}+\.){0,9}(?:Graph(?:Interrupt|BubbleUp|Drained)|NodeInterrupt|ParentCommand"
    r"|ApprovalRequired|CallDeferred|CancelledError|KeyboardInterrupt|GeneratorExit)(?:[:(]|$)"
)
_NO_CAUSE = "The tool failed."


def step(turn: TracedRequest, span: Span) -> Iterator[Json]:
    """A call that waits for approval is no step: it gets a new span once it runs."""
    if is_paused(span):
        return
    call_id = span.text("gen_ai.tool.call.id", "tool.id", "ai.toolCall.id")
    id = f"{turn.id}:{span.id}:{call_id}".rstrip(":")
    tool = span.text("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
    result = span.get(*_RESULT)
    if span.get("ai.toolCall.name"):
        result = _unquoted(result)
    stated = _stated_error(part(decoded(result)))
    output = stated or result_text(result)
    error = _exception(span, output) if span.failed or span.get("error.type") else stated
    if error and never_ran(cause := error.partition("Error: ")[2] or error):
        yield from turn.unrun(id, cause)
    else:
        tool, arguments = tool or span.name.removeprefix("execute_tool "), span.get(*_ARGUMENTS)
        yield turn.step(id, tool, decoded(arguments), {"output": output, "error": error or False})


def is_paused(span: Span) -> bool:
    """Whether it was paused or cancelled, which most instrumentations record as an error."""
    names = (_exception_type(span), span.message)
    return bool(span.get("pydantic_ai.tool.deferral.name")) or any(map(_CONTROL_FLOW.match, names))


def _unquoted(result: object) -> object:
    """The Vercel AI SDK records every result as JSON, a plain string too."""
    values = decoded(f"[{result}]") if isinstance(result, str) and result.startswith('"') else None
    return values[0] if isinstance(values, list) else result


def _stated_error(result: Json) -> str:
    """The text of an MCP result or a LangChain tool message that is marked as an error."""
    if result.get("type") == "tool":
        result = part(result, "data") or result
    is_flagged = result.get("isError") is True or result.get("is_error") is True
    if not (is_flagged or (result.get("status") == "error" and "tool_call_id" in result)):
        return ""
    said = text_of(result.get("content")) or result_text(result.get("structuredContent"))
    return said or (_NO_CAUSE if "content" in result else result_text(result))


def _exception_type(span: Span) -> str:
    exception = span.attributes | span.events.get("exception", {})
    return text_of(exception.get("exception.type")) or span.text("error.type")


def _exception(span: Span, output: str) -> str:
    exception, kind = span.attributes | span.events.get("exception", {}), _exception_type(span)
    message = text_of(exception.get("exception.message")) or span.message or output
    if kind and message and kind.rpartition(".")[2] not in message:
        return f"{kind}: {message}"
    return message or kind or _NO_CAUSE
