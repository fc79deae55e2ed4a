"""The last look at text before it is shown: for secrets, personal data and random-looking values.

Events are redacted and masked on their way in, but that goes by known forms, and a store may have
been written by an earlier release or under another setting.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from thrice.producers.redact import MARK, redact
from thrice.producers.redact.personal import KINDS, mask
from thrice.producers.redact.randomness import UUID, is_odd
from thrice.producers.redact.values import replaced

SHORTEST = 20
"""Letters and digits. With both cases among them, `SHORTEST_MIXED` are enough."""
SHORTEST_MIXED = 16

_WORD_BYTES = bytes(
    b"w"[0] if bytes([byte]).isalnum() or byte in b"+/_-" else b" "[0] for byte in range(256)
)
_PART = re.compile(rf"(?P<uuid>{UUID})|[A-Za-z0-9]++")
_HEX = re.compile(r"[0-9a-f]+|[0-9A-F]+")
_ABOUT_A_HASH = re.compile(
    r"(?i)sha|md5|hash|digest|checksum|commit|\bgit |etag|\brev|image|container"
)
_COMMIT = 40


def shown(text: str, kinds: tuple[str, ...] = KINDS) -> str:
    """`kinds` are those of personal data that the project masks."""
    return _short(text, kinds) if len(text) <= 400 else _shown(text, kinds)


def without_random(text: str) -> str:
    spans = [(start, end, MARK) for start, end in random_values(text)]
    return replaced(text, spans) if spans else text


def random_values(text: str) -> Iterator[tuple[int, int]]:
    """But for commit hashes, UUIDs, and digests that the text calls so."""
    words = text.encode("ascii", "replace").translate(_WORD_BYTES) + b" "
    end = 0
    while (start := words.find(b"w" * SHORTEST_MIXED, end)) >= 0:
        end = words.find(b" ", start)
        escape = text[start - 1 : start + 1]
        start += 1 if escape in ("\\n", "\\t") else 2 if escape[:1] == "%" else 0
        if not (spans := list(_stretches(text, start, end))):
            continue
        # Base64 has "/" and "-" in it, and by chance parts that read as words.
        word, found = text[start:end], sum(last - first for first, last in spans)
        is_path = word.startswith("/") and not text.startswith("=", end)
        if 2 * found > len(word) and not (word.islower() or is_path):
            spans = [(start, end)]
        for first, last in spans:
            yield first, last + 2 - len(text[last : last + 2].ljust(2).lstrip("="))


def _stretches(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    stretch: list[re.Match[str]] = []
    for part in (*_PART.finditer(text, start, end), None):
        if part and not _is_ordinary(part):
            stretch.append(part)
        elif stretch:
            odd = [each for each in stretch if len(each[0]) > 3 and is_odd(each[0])]
            if odd and _is_long([each[0] for each in stretch]):
                yield odd[0].start(), odd[-1].end()
            stretch = []


def _is_ordinary(part: re.Match[str]) -> bool:
    """A short part is judged with its neighbours."""
    run = part[0]
    if part["uuid"]:
        return True
    if len(run) > 6 and _HEX.fullmatch(run):
        return _is_harmless_hex(part)
    if len(run) < 4:
        return False
    is_plain = run.isdigit() or (run.isalpha() and (run.islower() or run.istitle()))
    if is_plain and len(run) < SHORTEST:
        return True
    return not is_odd(run)


def _is_harmless_hex(part: re.Match[str]) -> bool:
    run, text, start, end = part[0], part.string, part.start(), part.end()
    if len(run) < 24 or len(run) == _COMMIT or run.isdigit():
        return True
    line = text[max(0, start - 60) : start].rpartition("\n")[2]
    is_listed = not line and text.startswith(("  ", " *"), end)  # as sha256sum prints it
    word = line.rpartition(" ")[2]
    is_in_path = "://" not in word and (word.endswith("/") or text.startswith("/", end))
    return is_listed or is_in_path or _ABOUT_A_HASH.search(line) is not None


def _is_long(runs: list[str]) -> bool:
    whole = "".join(runs)
    is_mixed = not (whole.islower() or whole.isupper() or whole.isalpha())
    if len(whole) < (SHORTEST_MIXED if is_mixed else SHORTEST):
        return False
    return max(map(len, runs)) >= (8 if is_mixed else 16)


def _shown(text: str, kinds: tuple[str, ...]) -> str:
    return without_random(mask(redact(text), kinds))


_short = lru_cache(maxsize=16_384)(_shown)
