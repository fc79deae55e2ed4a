"""Whether a file's owner has already written what a rule says."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache

from thrice.pipeline.files.rule_files.block import Block
from thrice.pipeline.files.rule_files.formats import Item

_BREAK = re.compile(r"\n(?![ \t]*[a-z`(])|(?<=[.!?;:。])\s|\s\|\s|\*\*:|:\*\*|\(\d+x repeat")
_WORD = re.compile(r"(?<![\w-])--?\w+|\w+")
_FILLER = re.compile(
    r"(?<![\w-])(?:an?|the|please|always|make sure|you (?:should|must)|here"
    r"|in this (?:repo|repository|project))\b"
)


class ExistingStatements:
    """The statements of a text, compared without case, markup, punctuation and filler.

    Only whole statements match, word for word: "never use npm" does not say "use npm".
    """

    def __init__(self, lines: Iterable[str]) -> None:
        self._statements = set(_of_file("".join(lines)))

    @classmethod
    def around(cls, block: Block, own: Container[Item]) -> "ExistingStatements":
        inside = [line for item in block.items if item not in own for line in item.lines]
        return cls([*block.before, *inside, *block.after])

    def add(self, text: str) -> None:
        self._statements.update(_of_rule(text))

    def include(self, text: str) -> bool:
        statements = _of_rule(text)
        return bool(statements) and self._statements.issuperset(statements)


@lru_cache(maxsize=16)
def _of_file(text: str) -> frozenset[str]:
    text = "\n".join(line.rstrip() for line in text.splitlines())
    # A line break may end a statement or only wrap it.
    return frozenset(_statements(text) + _statements(text.replace("\n", "\n\n")))


def _statements(text: str) -> tuple[str, ...]:
    found = []
    for part in _BREAK.split(text):
        part = part.lower().replace("don't", "never").replace("do not", "never")
        found.append(" ".join(_WORD.findall(_FILLER.sub("", part))))
    return tuple(filter(None, found))


_of_rule = lru_cache(maxsize=2048)(_statements)
