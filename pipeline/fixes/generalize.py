"""What several runs' versions of a line have in common. The rest belongs to one run's task."""

import re
from collections import Counter

from thrice.pipeline.fixes.failure import MAX_QUOTE
from thrice.pipeline.fixes.same_job import is_incidental, similar_names
from thrice.pipeline.parsing.calls import is_path

BLANK = "…"

# A job may fail only for a part of the project, so these are stated even if the part varies.
_SELECTS_PART = ("-p", "-pl", "--package", "--project", "--filter", "--lib", "--bin")
_QUOTED = r"""(?<!\w)'[^']{0,200}'|"[^"]{0,200}\""""
_PIECE = re.compile(rf"{_QUOTED}|[\w/<>@~+-]++(?>(?:[.:]\w[\w/-]*+)*)|\s++|.")
_FILE = re.compile(r"^[^-].{0,200}\w\.\w{1,4}(?:::\S++)?$|^/")
_ORIGIN = re.compile(r"https?://[^/]++/")
_WORD = re.compile(rf"(?>(?:{_QUOTED}|\S)+)")


def common_line(lines: list[str]) -> str | None:
    """The line with a blank wherever any two differ; None if they do not line up."""
    rows = [_PIECE.findall(line) for line in lines]
    if len(set(map(len, rows))) != 1:
        return None
    columns = zip(*rows, strict=True)
    return "".join(each[0] if len(set(each)) == 1 else _blank(each[0]) for each in columns)


def common_command(commands: list[str], term: str = "") -> str:
    """The commonest form of the command, with a blank where most disagree. `term` is kept."""
    rows = [_WORD.findall(command) for command in commands]
    lengths = Counter(map(len, rows))
    length = len(max(rows, key=lambda row: (lengths[len(row)], "<path>" in row, -len(row))))
    words: list[str] = []
    for column in zip(*(row for row in rows if len(row) == length), strict=True):
        word, count = Counter(column).most_common(1)[0]
        agreed = count * 2 > len(column) or all(_same(word, other) for other in column)
        if agreed or not words or (term and term in word):
            words.append(word)
        elif origin := _ORIGIN.match(word):
            shared = all(other.startswith(origin[0]) for other in column)
            words.append(origin[0] + BLANK if shared else BLANK)
        elif word[0] != "-":
            words.append("<path>" if is_path(word) else BLANK)
    return " ".join(words)


def with_shared_words(skeleton: str, commands: list[str]) -> str:
    """`skeleton`, with the other words that all the commands share put back in their places."""
    first, *others = (_WORD.findall(command) for command in commands)
    wanted = _WORD.findall(skeleton)
    words: list[str] = []
    for word, after in zip(first, [*first[1:], ""], strict=True):
        # File names belong to a task, even if two runs share one.
        is_shared = all(word in other for other in others) and not _FILE.search(word)
        # An option is of no use without its value.
        lacks_value = (
            word[0] == "-" and after[:1] not in "-" and any(after not in other for other in others)
        )
        if word in wanted or (is_shared and not lacks_value and not is_incidental(word)):
            words.append(word)
        elif is_shared and lacks_value and word in _SELECTS_PART:
            words += [word, BLANK]
        elif (
            "<path>" in wanted and "<path>" not in words and is_path(word) and word[0] not in "'\""
        ):
            words.append("<path>")
    is_whole = set(wanted) - {"<path>", BLANK} <= set(words)
    return " ".join(words) if is_whole and len(" ".join(words)) <= MAX_QUOTE else skeleton


def _same(one: str, other: str) -> bool:
    if is_path(one):
        return one.removeprefix("./") == other.removeprefix("./")
    return similar_names(one, other)


def _blank(piece: str) -> str:
    return piece[0] + BLANK + piece[0] if piece[0] in "'\"" and len(piece) > 1 else BLANK
