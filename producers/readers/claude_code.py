"""Claude Code transcripts: a record a line, with calls and their results on different lines."""

from collections.abc import Iterator
from pathlib import Path

from thrice.producers.events.harness_text import hook_refusal, never_ran
from thrice.producers.events.ids import episode_id, step_id
from thrice.producers.readers.answers import free_answers
from thrice.producers.readers.claude_code_turns import Queue
from thrice.producers.readers.dialogue import Dialogue
from thrice.producers.readers.reader import Json, Reader, objects, part, run_name, text_of, texts
from thrice.producers.readers.results import flagged, refused

_NOT_TYPED = ("isMeta", "isCompactSummary", "isSynthetic", "isVisibleInTranscriptOnly")
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "permission-mode")


class ClaudeCode(Reader):
    name = "Claude Code transcript"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._dialogues: dict[str, Dialogue] = {}
        self._calls: dict[str, tuple[Json, str | None, str | None]] = {}
        self._queue = Queue()

    @staticmethod
    def recognises(record: Json) -> bool:
        kind = record.get("type")
        if "kind" in record or not isinstance(kind, str):
            return False
        spoken = kind in ("user", "assistant") and "message" in record
        return spoken or kind in _BOOKKEEPING or "parentUuid" in record

    @staticmethod
    def folder(record: Json) -> str | None:
        return text_of(record.get("cwd")) or None

    @staticmethod
    def conversation(record: Json) -> str | None:
        return None if record.get("isSidechain") else text_of(record.get("sessionId")) or None

    @staticmethod
    def parent(record: Json) -> str | None:
        return text_of(record.get("sessionId")) or None if record.get("isSidechain") else None

    def feed(self, record: Json) -> Iterator[Json]:
        if record.get("type") not in ("user", "assistant"):
            if queued := self._queue.delivered(record):
                dialogue = self._dialogue(record)
                dialogue.time = record.get("timestamp") or dialogue.time
                yield from dialogue.aside(*queued)
            return
        dialogue = self._dialogue(record)
        dialogue.time = record.get("timestamp") or dialogue.time
        uuid = str(record.get("uuid") or run_name(dialogue.episode, record))
        content = part(record, "message").get("content")
        if record["type"] == "assistant":
            if not record.get("isApiErrorMessage"):
                yield from dialogue.reply(uuid, text_of(content))
            for block in objects(content):
                dialogue.think(text_of(block.get("thinking")))
                if block.get("type") == "tool_use":
                    self._calls[str(block.get("id"))] = (
                        block,
                        dialogue.reasoning(),
                        self.folder(record),
                    )
            return
        results = [block for block in objects(content) if block.get("type") == "tool_result"]
        for number, result in enumerate(results):
            yield from self._result(
                dialogue, f"{uuid}:{number}" if number else uuid, result, record
            )
        if answers := free_answers(part(record, "toolUseResult")):
            yield from dialogue.aside(f"{uuid}:answer", answers)
        if _is_typed(record):
            yield from dialogue.prompt(f"{uuid}:text" if results else uuid, texts(content))

    def finish(self) -> Iterator[Json]:
        for dialogue in self._dialogues.values():
            yield from dialogue.end()

    def _dialogue(self, record: Json) -> Dialogue:
        session = str(record.get("sessionId") or record.get("session_id") or self.stem)
        subagent = record.get("parent_tool_use_id")
        if record.get("isSidechain"):
            subagent = record.get("agentId") or "sidechain"
        episode = episode_id(session, subagent)
        if episode not in self._dialogues:
            role = None if subagent else "user"
            self._dialogues[episode] = Dialogue(episode, "claude-code", role)
        return self._dialogues[episode]

    def _result(self, dialogue: Dialogue, uuid: str, result: Json, record: Json) -> Iterator[Json]:
        call_id = str(result.get("tool_use_id"))
        call, reasoning, cwd = self._calls.pop(call_id, ({}, None, None))
        text, failed = text_of(result.get("content")), bool(result.get("is_error"))
        by_policy = failed and _is_refused_by_policy(record, text)
        if failed and not by_policy and (never_ran(text) or record.get("toolDenialKind")):
            yield from dialogue.unrun(uuid, text)
            return
        tool, arguments = text_of(call.get("name")) or "unknown", call.get("input")
        fields = refused(text) if by_policy else flagged(tool, text, failed)
        if part(record, "toolUseResult").get("backgroundTaskId"):
            fields = {"output": fields["output"], "unsure": True}
        fields |= {"reasoning": reasoning, "cwd": cwd}
        yield dialogue.step(step_id(call_id, tool, arguments), tool, arguments, fields)


def _is_refused_by_policy(record: Json, text: str) -> bool:
    """By a hook or a permission setting, and not by a person or by thrice's own hook."""
    if "[thrice]" in text:
        return False
    kind = text_of(record.get("toolDenialKind"))
    by_setting = bool(kind) and not kind.startswith("user") and not never_ran(text)
    return by_setting or hook_refusal(text) is not None


def _is_typed(record: Json) -> bool:
    by_machine = part(record, "origin").get("kind", "human") != "human"
    by_machine = by_machine or record.get("promptSource") == "system"
    return not (by_machine or any(record.get(flag) for flag in _NOT_TYPED))
