"""The messages that a span of a model's call, or of a whole run, records."""

import re
from collections import defaultdict

from thrice.producers.readers.reader import Json, decoded, objects, part, role_of, text_of
from thrice.producers.readers.spans import Span

_FLAT_MESSAGE = re.compile(
    r"llm\.(input|output)_messages\.([0-9]{1,6})\.message\."
    r"(role|content|contents\.[0-9]{1,6}\.message_content\.text)"
)


def history(span: Span) -> list[tuple[object, str]]:
    """The role and the text of each message that the model was shown."""
    messages = _messages(span, "input") or objects(decoded(span.get("ai.prompt.messages")))
    return [(role_of(message), _text(message)) for message in messages]


def given(span: Span) -> list[tuple[object, str]]:
    """What a whole run was given, for a trace in which no model's call shows it."""
    call = part(decoded(span.get("ai.prompt")))
    if messages := objects(call.get("messages") or call.get("prompt")):
        return [(role_of(message), _text(message)) for message in messages]
    return [("user", span.text("input.value") or text_of(call.get("prompt")))]


def answer(span: Span) -> str:
    said = "\n".join(map(_text, _messages(span, "output")))
    return said or span.text("ai.response.text", "ai.result.text")


def _messages(span: Span, side: str) -> list[Json]:
    """In the GenAI conventions they are one value; OpenInference has an attribute for each part."""
    if messages := objects(decoded(span.get(f"gen_ai.{side}.messages"))):
        return messages
    flat: defaultdict[int, Json] = defaultdict(lambda: {"content": []})
    for name in span.attributes:
        if (found := _FLAT_MESSAGE.fullmatch(name)) and found[1] == side:
            if found[3] == "role":
                flat[int(found[2])]["role"] = span.get(name)
            else:
                flat[int(found[2])]["content"].append(span.get(name))
    return [flat[index] for index in sorted(flat)]


def _text(message: Json) -> str:
    parts = [p.get("content") for p in objects(message.get("parts")) if p.get("type") == "text"]
    if isinstance(content := message.get("content"), list):
        content = [block for block in content if part(block).get("type") != "reasoning"]
    return text_of(parts or content)
