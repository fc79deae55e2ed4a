"""What the readers of all formats share."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from thrice.producers.events.text import without_half_escapes

Json = dict[str, Any]

_ROLES = {"human": "user", "ai": "assistant", "agent": "assistant", "model": "assistant"}


class Reader:
    """Turns the records of one file, in order, into events that have yet to be checked."""

    name: ClassVar[str]
    is_foreign: ClassVar[bool] = True
    """Another program wrote the file, so a damaged line is not for its user to mend."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @staticmethod
    def recognises(record: Json) -> bool:
        raise NotImplementedError

    @staticmethod
    def folder(record: Json) -> str | None:
        """Where the agent worked, if this record tells."""
        return None

    @staticmethod
    def remote(record: Json) -> str | None:
        """The address of that folder's repository, if this record tells."""
        return None

    @staticmethod
    def folder_of(path: Path) -> str | None:
        """Where the agent worked, if only the file's place tells."""
        return None

    @staticmethod
    def conversation_of(path: Path) -> str | None:
        """The conversation's id, if only the file's name tells."""
        return None

    @staticmethod
    def conversation(record: Json) -> str | None:
        """The agent's own id of the conversation, if this record tells."""
        return None

    @staticmethod
    def parent(record: Json) -> str | None:
        """For a subagent, the id of the conversation that started it, if this record tells."""
        return None

    @staticmethod
    def began(record: Json) -> str | None:
        """This record's time, in ISO 8601."""
        return text_of(record.get("timestamp") or record.get("startTime")) or None

    def feed(self, record: Json) -> Iterator[Json]:
        raise NotImplementedError

    def finish(self) -> Iterator[Json]:
        yield from ()

    @property
    def stem(self) -> str:
        """The file's name, the same whether it is compressed or not."""
        name = self.path.name
        for suffix in (".gz", ".zst", ".json", ".jsonl", ".traj"):
            if name.lower().endswith(suffix):
                name = name[: -len(suffix)]
        return name


def run_name(name: object, content: object) -> str:
    """An episode for a run that has no id: two runs may share a name, but not their content."""
    text = json.dumps(content, sort_keys=True)
    return f"{str(name)[:200]}@{hashlib.blake2b(text.encode(), digest_size=8).hexdigest()}"


def part(record: object, *names: str) -> Json:
    """The object under these names; an empty one if it is missing or something else."""
    for name in names:
        record = record.get(name) if isinstance(record, dict) else None
    return record if isinstance(record, dict) else {}


def within(folder: str | None, inner: str) -> str | None:
    """The folder of a call that may name its own, in full or from the conversation's."""
    path = os.path.join(folder or "", inner)
    return os.path.normpath(path) if os.path.isabs(path) else None


def role_of(message: Json, field: str = "role") -> str:
    """Who speaks, in OpenAI's words for it."""
    role = text_of(message.get(field)).strip().lower()
    return _ROLES.get(role, role)


def objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts(content: object) -> list[str]:
    """The text in a message's content, which is a string or a list of blocks."""
    blocks = content if isinstance(content, list) else [content]
    found = (block.get("text") if isinstance(block, dict) else block for block in blocks)
    return [text for text in found if isinstance(text, str)]


def text_of(content: object) -> str:
    return "\n".join(texts(content))


def decoded(value: object) -> Any:
    """Arguments and results often travel as JSON inside a string, and not always as valid JSON."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(without_half_escapes(value))
        except (ValueError, RecursionError):
            pass
    return value


def result_text(content: object) -> str:
    """A tool's result as text: that of its blocks, or else its JSON."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all("type" in part(block) for block in content):
        return text_of(content)
    return json.dumps(content, ensure_ascii=False, default=str)
