"""What a user can teach detection, under `[detect]` in thrice.toml.

Entries are phrases, not regular expressions, so that none can be slow: case is ignored, and `*`
stands for any text.
"""

from collections.abc import Iterable

from msgspec import Struct


class Overrides(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    ignore: tuple[str, ...] = ()
    """A failed step whose call or output holds one of these makes no record."""
    errors: tuple[str, ...] = ()
    """A step whose output holds one of these failed, whatever its exit code."""
    work: tuple[str, ...] = ()
    """A failure whose call or output holds one of these is recorded, but earns no rule."""
    groups: dict[str, tuple[str, ...]] = {}
    """Failures whose output holds any phrase of a group are one pattern, under its name."""

    def __post_init__(self) -> None:
        grouped = (phrase for phrases in self.groups.values() for phrase in phrases)
        for phrase in (*self.ignore, *self.errors, *self.work, *grouped):
            if not phrase.strip("* \t\n"):
                raise ValueError(f"the phrase {phrase!r} would match every step")


def line_with(phrases: Iterable[str], text: str) -> str | None:
    """The first line of the text that holds one of the phrases."""
    for phrase in phrases:
        parts = phrase.lower().split("*")
        if _holds(text.lower(), parts):
            for line in text.splitlines():
                if _holds(line.lower(), parts):
                    return line.strip()
    return None


def _holds(text: str, parts: list[str]) -> bool:
    position = 0
    for part in parts:
        position = text.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return True
