"""thrice's entries in other programs' files. Each can be added to a text and taken out again."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import tomlkit

SERVER = "thrice"


class ConfigEntry(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def summary(self) -> str: ...

    def added(self, text: str) -> str:
        """The text with this entry in it, once. Raises `ValueError` if it cannot be understood."""

    def removed(self, text: str) -> str: ...


@dataclass(frozen=True)
class TomlServer:
    path: Path
    server: dict[str, Any]
    summary: str = "MCP server"

    def added(self, text: str) -> str:
        document = tomlkit.parse(text)
        servers = document.get("mcp_servers", {})
        if not isinstance(servers, dict) or not isinstance(servers.get(SERVER, {}), dict):
            raise ValueError("mcp_servers is not a table of tables")
        if SERVER in servers or isinstance(servers, tomlkit.items.InlineTable):
            servers.setdefault(SERVER, tomlkit.inline_table())
            for key, value in self.server.items():
                if servers[SERVER].get(key) != value:
                    servers[SERVER][key] = value
            return document.as_string()
        return _appended(text, self._table)

    def removed(self, text: str) -> str:
        document = tomlkit.parse(text)
        servers = document.get("mcp_servers")
        if not isinstance(servers, dict) or SERVER not in servers:
            return text
        table = self._table.replace("\n", _newline(text))
        # tomlkit would take the comments below the table with it.
        if table in text and servers[SERVER] == self.server:
            return _cut(text, text.rindex(table), text.rindex(table) + len(table))
        del servers[SERVER]
        return document.as_string()

    @property
    def _table(self) -> str:
        return tomlkit.dumps({"mcp_servers": {SERVER: self.server}}).strip()


@dataclass(frozen=True)
class Passage:
    """Lines appended to a text file, and found again by the first and the last of them."""

    path: Path
    lines: tuple[str, ...]
    summary: str

    def added(self, text: str) -> str:
        if span := self._span(text):
            return text[: span[0]] + _newline(text[: span[1]]).join(self.lines) + text[span[1] :]
        return _appended(text, "\n".join(self.lines))

    def removed(self, text: str) -> str:
        return _cut(text, *span) if (span := self._span(text)) else text

    def _span(self, text: str) -> tuple[int, int] | None:
        first, last = (
            re.search(rf"(?<![^\r\n]){re.escape(line)}(?![^\r\n])", text)
            for line in (self.lines[0], self.lines[-1])
        )
        if first and last and first.start() <= last.start():
            return first.start(), last.end()
        if first or last:
            raise ValueError(f"{self.lines[0]} and {self.lines[-1]} are not both there, in order")
        return None


@dataclass(frozen=True)
class OwnFile:
    """A file that thrice writes whole. An existing one that lacks its last line is left alone."""

    path: Path
    lines: tuple[str, ...]
    summary: str

    def added(self, text: str) -> str:
        return "\n".join((*self.lines, "")) if not text.strip() or self.lines[-1] in text else text

    def removed(self, text: str) -> str:
        return "" if self.lines[-1] in text else text


def _newline(text: str) -> str:
    """The text's last line end, which is the one that lines added after it share."""
    last = max(text.rfind("\n"), text.rfind("\r"))
    return "\n" if last < 0 else "\r\n" if text[last - 1 : last + 1] == "\r\n" else text[last]


def _appended(text: str, lines: str) -> str:
    """Append the lines after a blank line. A missing final line end stays missing, for `_cut`."""
    newline = _newline(text)
    lines = lines.replace("\n", newline)
    if not text:
        return lines + newline
    return text + newline + (lines + newline if text.endswith(newline) else newline + lines)


def _cut(text: str, start: int, end: int) -> str:
    newline = _newline(text[:end])
    before, after = text[:start], text[end:]
    if before.endswith(newline * 2):
        before = before.removesuffix(newline if after else newline * 2)
    return before + after.removeprefix(newline)
