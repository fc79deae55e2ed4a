"""Extracts the message from a JSON error reply, and masks the arguments that it repeats."""

import re

import orjson

from thrice.pipeline.parsing.calls import Call, leaves
from thrice.pipeline.parsing.normalize import mask

VALUE = "<value>"

_MESSAGE = ("message", "msg", "error_description", "detail", "error", "errors", "reason", "title")
_FIELD = ("loc", "field", "param")
_STATUS = ("status", "status_code", "statusCode", "code")
_PREFIX = 20
_DEPTH = 4
_ARGUMENTS = 24
_QUOTE = "['\"`]"
_NAMED = "user|customer|project|team|channel|named|called"
_QUOTED = re.compile(r"""(?<!\w)(['"`])[^'"`]{1,80}\1""")


def message_in(text: str) -> str:
    """What a JSON reply says went wrong, without the ids and echoes around it."""
    start = text.find("{", 0, _PREFIX)
    if start < 0:
        return ""
    try:
        message = _message(orjson.loads(text[start:]), _DEPTH)
    except orjson.JSONDecodeError:
        return ""
    return " ".join(f"{text[:start]} {message}".split()) if message else ""


def template_of(line: str, call: Call) -> str:
    """The masked line, in which the arguments of a function or a request are masked too."""
    template = mask(line)
    if call.kind not in ("function", "http"):
        return template
    for name, value in list(leaves("", call.arguments))[:_ARGUMENTS]:
        if 2 < len(value) <= 80 and value in line and value != line:
            echo = rf"({_lead_in(name, value)}){re.escape(mask(value))}(?!\w)"
            template = re.sub(echo, rf"\1{VALUE}", template)
    return template


def without_quoted(line: str) -> str:
    """The line as `template_of` may have left it, for when the call is not known."""
    return _QUOTED.sub(rf"\1{VALUE}\1", line, count=1)


def _lead_in(name: str, value: str) -> str:
    """An expression for what must stand before a value, for it to be an echo."""
    if " " not in value and mask(value) != value:
        return _QUOTE  # a bare id is masked as it is for a lookup, which has no call
    if value.isalpha() and value.islower():  # it may be a word of the message
        return rf"{_QUOTE}|: |(?:{re.escape(name.partition('_')[0] or 'name')}|{_NAMED}) "
    return r"(?<!\w)"


def _message(reply: object, depth: int) -> str:
    if isinstance(reply, str):
        return reply
    if isinstance(reply, list) and reply and depth:
        return _message(reply[0], depth - 1)
    if not isinstance(reply, dict) or not depth:
        return ""
    said = next(filter(None, (_message(reply.get(key), depth - 1) for key in _MESSAGE)), "")
    # "Validation failed" is explained by the first of its errors.
    detail = _message(reply.get("errors"), depth - 1)
    if detail not in said:
        said = f"{said}: {detail}"
    field = next(filter(None, map(reply.get, _FIELD)), "")
    field = str(field[-1] if isinstance(field, list) else field)
    if said and field not in said:
        said = f"{field}: {said}"
    status = next((s for s in map(reply.get, _STATUS) if isinstance(s, int) and 400 <= s < 600), 0)
    return f"{said} (status {status})" if said and status else said
