"""Changes the value of a JSON text and keeps the rest of it: layout, order and comments.

Settings are written by hand and kept in git, so loading and dumping them would be damage.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from json5 import loads as load_json5

_COMMENT = r"//[^\r\n]*+|/\*(?>(?:[^*]|\*(?!/))*)\*/"
_TOKEN = re.compile(rf'(?P<comment>{_COMMENT})|"(?>(?:[^"\\\n]|\\.)*)"|[\w.+-]++|\S')
_JSON5_STRING = "|".join(rf"{q}(?>(?:[^{q}\\\n]|\\\r\n|\\[\s\S])*){q}" for q in "\"'")
_JSON5_TOKEN = re.compile(rf"(?P<comment>{_COMMENT})|{_JSON5_STRING}|[\w.+$\\-]++|\S")
_WORD_LIST = re.compile(r'\[\n(?:[ \t]++"[^\n]*+\n)+[ \t]*+\]')
_SHORT_LIST = 60
_PLAIN = re.compile(r'"[^"\\]*+"|true|false|null|0|[1-9][0-9]*+')
"""Values that JSON reads as JSON5 does, and far quicker."""
_CLOSERS = {"{": "}", "[": "]"}
_MAX_DEPTH = 100


@dataclass
class _Node:
    value: Any
    start: int
    end: int = 0
    lead: int = 0
    """The offset at which the member starts. In an object, that is its key's."""
    key: str = ""
    comma: int | None = None
    members: list["_Node"] = field(default_factory=list)


def parse(text: str, *, json5: bool = False, trailing_commas: bool = True) -> Any:
    """Parse JSON with comments, or JSON5. Raises `json.JSONDecodeError`."""
    root = _Parser(text, json5).document()
    if not trailing_commas and (comma := next(_trailing_commas(root), None)):
        raise json.JSONDecodeError("The agent does not take a trailing comma", text, comma)
    return root.value


def _trailing_commas(node: _Node) -> Iterator[int]:
    for member in node.members:
        yield from _trailing_commas(member)
    if node.members and (comma := node.members[-1].comma):
        yield comma


def rewrite(text: str, wanted: Any, *, json5: bool = False) -> str:
    """The text, changed no more than it takes to mean `wanted`."""
    while (root := _Parser(text, json5).document()).value != wanted:
        text = _edit(text, root, wanted)
    return text


def _edit(text: str, node: _Node, wanted: Any) -> str:
    """The text after one edit that brings the node closer to `wanted`."""
    if isinstance(node.value, dict) and isinstance(wanted, dict):
        for member in node.members:
            if member.key not in wanted:
                return _remove(text, node, member)
            if member.value != wanted[member.key]:
                return _edit(text, member, wanted[member.key])
        key = next(key for key in wanted if key not in node.value)
        return _append(text, node, f"{json.dumps(key, ensure_ascii=False)}: ", wanted[key])
    if isinstance(node.value, list) and isinstance(wanted, list):
        for index, member in enumerate(node.members):
            if [member.value] != wanted[index : index + 1]:
                if len(node.members) > len(wanted):
                    return _remove(text, node, member)
                return _edit(text, member, wanted[index])
        return _append(text, node, "", wanted[len(node.members)])
    return text[: node.start] + json.dumps(wanted, ensure_ascii=False) + text[node.end :]


def _append(text: str, parent: _Node, key: str, value: Any) -> str:
    unit = found[1] if (found := re.search(r"\n([ \t]+)[\"'\w]", text)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    spread = _WORD_LIST.sub(_on_one_line, json.dumps(value, indent=unit, ensure_ascii=False))
    if not parent.members:
        outer = newline + _indent(text, parent.start)
        member = outer + unit + key + spread.replace("\n", outer + unit)
        inside = text[parent.start + 1 : parent.end - 1]
        member += inside if inside.strip() else outer
        return text[: parent.start + 1] + member + text[parent.end - 1 :]
    last = parent.members[-1]
    if "\n" in text[parent.start : last.lead]:
        line = newline + _indent(text, last.lead)
        member = line + key + spread.replace("\n", line)
    else:
        member = " " + key + json.dumps(value, ensure_ascii=False)
    return f"{text[: last.end]},{member}{text[last.end :]}"


def _on_one_line(found: re.Match[str]) -> str:
    """Format a short list of strings as Prettier does."""
    line = json.dumps(json.loads(found[0]), ensure_ascii=False)
    return line if len(line) <= _SHORT_LIST else found[0]


def _remove(text: str, parent: _Node, member: _Node) -> str:
    """Cut out the member and one comma. Comments on either side of it stay."""
    index = parent.members.index(member)
    if index and (comma := parent.members[index - 1].comma):
        between = text[comma + 1 : member.lead]
        return text[:comma] + (between if between.strip() else "") + text[member.end :]
    rest = text[member.end :]
    if member.comma:
        rest = text[member.end : member.comma] + text[member.comma + 1 :]
    before, after = text[: member.lead], rest.lstrip()
    if len(parent.members) == 1 and not text[parent.start + 1 : member.lead].strip():
        return before.rstrip() + (after if after[0] in "}]" else rest)
    return before + after


def _indent(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


class _Parser:
    def __init__(self, text: str, json5: bool) -> None:
        self._text, self._json5 = text, json5
        pattern = _JSON5_TOKEN if json5 else _TOKEN
        self._tokens: Iterator[re.Match[str]] = (
            token for token in pattern.finditer(text) if not token["comment"]
        )
        self._word, self._at = "", 0
        self._advance()

    def document(self) -> _Node:
        root = self._value(0)
        if self._word:
            raise self._error("Extra data")
        return root

    def _value(self, depth: int) -> _Node:
        if depth > _MAX_DEPTH:
            raise self._error("Nested too deeply")
        node = _Node(None, self._at, lead=self._at)
        if closer := _CLOSERS.get(self._word):
            self._advance()
            node.value = {} if closer == "}" else []
            while self._word != closer:
                node.members.append(member := self._member(node, depth))
                if self._word != closer:
                    member.comma = self._at
                    self._expect(",")
        else:
            node.value = self._scalar()
        node.end = self._at + len(self._word)
        self._advance()
        return node

    def _member(self, parent: _Node, depth: int) -> _Node:
        if isinstance(parent.value, list):
            parent.value.append((member := self._value(depth + 1)).value)
            return member
        lead, key = self._at, self._name()
        if key in parent.value:
            raise self._error(f"The name {key!r} is given twice")
        self._advance()
        self._expect(":")
        member = self._value(depth + 1)
        member.lead, member.key, parent.value[key] = lead, key, member.value
        return member

    def _name(self) -> Any:
        if self._json5 and self._word.isidentifier():
            return self._word
        if self._json5 and not self._word.startswith(('"', "'")):
            try:
                return next(iter(load_json5(f"{{{self._word}: 0}}")))
            except ValueError:
                raise self._error("Expecting a name") from None
        if not self._json5 and not self._word.startswith('"'):
            raise self._error("Expecting a name in double quotes")
        return self._scalar()

    def _scalar(self) -> Any:
        if self._json5 and re.fullmatch(r"'[^'\\]*+'", self._word):
            return self._word[1:-1]
        try:
            # NaN would never equal itself. In JSON5 it is allowed, and stands here as its name.
            if self._json5 and not _PLAIN.fullmatch(self._word):
                return load_json5(self._word, parse_constant=str)
            return json.loads(self._word, parse_constant=int, strict=False)
        except ValueError:
            raise self._error("Expecting a value") from None

    def _expect(self, word: str) -> None:
        if self._word != word:
            raise self._error(f"Expecting {word!r}")
        self._advance()

    def _advance(self) -> None:
        token = next(self._tokens, None)
        self._word, self._at = (token[0], token.start()) if token else ("", len(self._text))

    def _error(self, reason: str) -> json.JSONDecodeError:
        return json.JSONDecodeError(reason, self._text, self._at)
