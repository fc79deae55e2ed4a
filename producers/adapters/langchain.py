"""LangChain and LangGraph: `agent.invoke(..., config={"callbacks": [ThriceHandler()]})`."""

from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage, ToolMessage
from langchain_core.outputs import LLMResult

from thrice.producers.adapters.observer import Observer
from thrice.producers.client.sync import Client
from thrice.producers.readers.reader import result_text, text_of

_ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant"}


class ThriceHandler(BaseCallbackHandler):
    """Publishes prompts, answers and tool calls. A LangGraph thread is one episode.

    The person who prompts is a `customer`, unless `user_role` or `THRICE_USER_ROLE` is `user`.
    """

    run_inline = True  # keeps events in order; publishing only queues them

    def __init__(self, client: Client | None = None, *, user_role: str | None = None) -> None:
        self._observer = Observer(client, user_role, "langchain")
        self._calls: dict[UUID, tuple[str, object]] = {}

    def on_chain_start(self, serialized: Any, inputs: Any, **run: Any) -> None:
        self._start(run)

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        self._observer.end(str(run_id))

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._observer.end(str(run_id), failed=_is_failure(error))

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], **run: Any
    ) -> None:
        self._start(run)
        for history in messages:
            said = [(_ROLES.get(m.type, m.type), text_of(m.content)) for m in history]
            self._observer.prompt(str(run["run_id"]), [*said])

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        for choices in response.generations:
            self._observer.answer(str(run_id), "".join(choice.text for choice in choices[:1]))
        self._observer.end(str(run_id))

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._observer.end(str(run_id), failed=_is_failure(error))

    def on_tool_start(self, serialized: Any, input_str: str, **run: Any) -> None:
        self._start(run, is_tool=True)
        name = (serialized or {}).get("name") or run.get("name") or "unknown"
        self._calls[run["run_id"]] = name, run.get("inputs") or input_str

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        # An error that the tool handled comes here, marked.
        failed = isinstance(output, ToolMessage) and output.status == "error"
        text = result_text(output.content if isinstance(output, ToolMessage) else output)
        self._end_tool(run_id, text, (text or "The tool failed.") if failed else None)

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if not _is_failure(error):
            self._calls.pop(run_id, None)
        self._end_tool(run_id, "", f"{type(error).__name__}: {error}")

    def _start(self, run: dict[str, Any], is_tool: bool = False) -> None:
        metadata = run.get("metadata") or {}
        thread = metadata.get("thread_id") or metadata.get("session_id")
        parent = str(run.get("parent_run_id"))
        self._observer.start(str(run["run_id"]), parent, conversation=thread, is_tool=is_tool)

    def _end_tool(self, run_id: UUID, output: str, error: str | None) -> None:
        if call := self._calls.pop(run_id, None):
            self._observer.step(str(run_id), *call, output, error)
        self._observer.end(str(run_id))


def _is_failure(error: BaseException) -> bool:
    """Not a cancellation, nor an exception by which LangGraph pauses or steers a graph."""
    steers = any(kind.__name__ == "GraphBubbleUp" for kind in type(error).__mro__)
    return isinstance(error, Exception) and not steers
