"""The screen that all text passes on its way to a rule file or a lookup."""

import re
import unicodedata
from functools import lru_cache

from thrice.pipeline.safety.dangers import danger, injection_danger

MAX_SCREENED = 20_000

_OWN = re.compile(r"<!-- ?thrice|^[ \t>]{0,8}\[thrice\]", re.MULTILINE)
_HIDDEN = re.compile("[\U000e0000-\U000e007f\u202d\u202e]")
_ESCAPE = re.compile(r"\x1b(?:\[[0-9;?]{0,32}[A-Za-z]|\][^\x07\x1b]{0,256}(?:\x07|\x1b\\))")
_CODE = re.compile(r"(`[^`]+`)")
# Outside backticks, an agent loads `@path` as a file, and a viewer obeys tags, links and images.
_ACTIVE = re.compile(
    r"(?<![\w.+-])@[^\s<]{0,200}[\w/]|<[A-Za-z/!?][^<>]{0,200}>|<(?=[A-Za-z/!?])"
    r"|!?\[[^\[\]]{0,200}\]\([^()]{0,500}\)"
)


@lru_cache(maxsize=2048)
def risk(text: str) -> str | None:
    """Why a person should review the text before any agent reads it, or None."""
    if len(text) > MAX_SCREENED:
        return "it is too long to screen"
    if _HIDDEN.search(text):
        return "it holds hidden text"
    # Compatibility forms and invisible characters must not disguise a word.
    text = unicodedata.normalize("NFKC", _visible(text.replace("\n", " ; ")))
    if is_own_text(text) or "<!--" in text:
        return "it holds a comment or one of thrice's own markers"
    return danger(text.lower().replace("’", "'"))


def injection_risk(text: str, is_output: bool = False) -> str | None:
    """Why the text may not be shown even as a record, such as an example; or None."""
    if _HIDDEN.search(text):
        return "it holds hidden text"
    if is_own_text(text):
        return "it holds one of thrice's own markers"
    line = unicodedata.normalize("NFKC", _visible(text)).lower()
    return injection_danger(line.replace("’", "'").replace("`", "'"), is_output)


def quote(text: str, limit: int = 120) -> str:
    """Untrusted text as at most `limit` characters in backticks that it cannot leave."""
    line = _unmarked(_visible(text)).replace("`", "'")
    if len(line) > limit:
        line = line[: max(limit - 1, 0)].rstrip() + "…"
    return f"`{line}`" if line else ""


def plain(text: str) -> str:
    """Prose as one line that loads no file, opens no comment and leaves no code span open."""
    line = re.sub("`{2,}", "`", _unmarked(_visible(text)))
    if line.count("`") % 2:
        line = "'".join(line.rsplit("`", 1))
    parts = _CODE.split(line)
    for index in range(0, len(parts), 2):
        prose = _ACTIVE.sub(r"`\g<0>`", parts[index])
        parts[index] = prose.replace("\\`", "\\ `") + " " * _escapes_next(parts, index)
    return "".join(parts).replace("``", "` `")


def is_own_text(text: str) -> bool:
    """Whether the text holds something that thrice wrote, coming back as input."""
    return "thrice" in text and _OWN.search(text) is not None


def _escapes_next(parts: list[str], index: int) -> bool:
    """Whether a backslash would undo the code span that follows this prose."""
    return parts[index].endswith("\\") and index + 1 < len(parts)


def _visible(text: str) -> str:
    """One line, without terminal escapes, control characters or invisible ones."""
    text = " ".join(_ESCAPE.sub("", text).split())
    if text.isprintable():
        return text
    return " ".join("".join(filter(str.isprintable, text)).split())


def _unmarked(text: str) -> str:
    return text.replace("<!--", "<! --").replace("-->", "-- >")
