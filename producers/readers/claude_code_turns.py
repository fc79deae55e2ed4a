"""What people type into Claude Code while it works."""

from collections import deque

from thrice.producers.readers.reader import Json, part, run_name, text_of

_KEPT = 50


class Queue:
    """Turns typed while the agent works.

    One that waits for the turn's end becomes an ordinary prompt (`dequeue`). One that is handed
    over at once (`remove`) is only in the queue's log or, in later versions, in an attachment too.
    """

    def __init__(self) -> None:
        self._waiting: deque[Json] = deque(maxlen=_KEPT)
        self._handed_over: deque[str] = deque(maxlen=_KEPT)

    def delivered(self, record: Json) -> tuple[str, str] | None:
        """The id and the text of the turn that this record hands to the agent, if it does."""
        attachment, operation = part(record, "attachment"), record.get("operation")
        if attachment.get("type") == "queued_command":
            return self._attached(record, attachment)
        if record.get("type") != "queue-operation":
            return None
        if operation == "enqueue":
            self._waiting.append(record)
        elif operation == "popAll":
            self._waiting.clear()
        elif self._waiting:
            entry = self._take(text_of(record.get("content"))) or self._waiting.popleft()
            text = text_of(entry.get("content"))
            if operation == "remove" and self._is_first_sign_of(text):
                return run_name("queued", [entry.get("timestamp"), text]), text
        return None

    def _attached(self, record: Json, attachment: Json) -> tuple[str, str] | None:
        text = text_of(attachment.get("prompt"))
        by_person = part(attachment, "origin").get("kind", "human") == "human"
        is_typed = by_person and attachment.get("commandMode", "prompt") == "prompt"
        if self._is_first_sign_of(text) and is_typed and not attachment.get("isMeta"):
            return str(record.get("uuid") or run_name("queued", record)), text
        return None

    def _take(self, text: str) -> Json | None:
        entry = next((each for each in self._waiting if each.get("content") == text), None)
        if entry:
            self._waiting.remove(entry)
        return entry

    def _is_first_sign_of(self, text: str) -> bool:
        if text in self._handed_over:
            self._handed_over.remove(text)
            return False
        self._handed_over.append(text)
        return True
