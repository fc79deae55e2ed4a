"""Finding the cues of cues.toml in a sentence."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from thrice.pipeline.detection.corrections.openings import VERB

MIN_WEIGHT = 4
"""The weight of cues and circumstances at which a message is a correction."""

_NOT_ASCII = "\0"
_LANGUAGES = ("korean", "chinese", "japanese")
_WORD = re.compile("[a-z]+")
_NO_APOSTROPHE = re.compile(r"\b(do|does|did|is|are|was|were|have|ca|must|[cw]ould|should)nt\b")


class Cue(NamedTuple):
    name: str
    leading: int
    later: int


class _CuePattern(NamedTuple):
    cue: Cue
    pattern: re.Pattern[str]


def cues_in(sentence: str) -> set[Cue]:
    """The cues in a lower-case sentence."""
    if "nt" in sentence:
        sentence = _NO_APOSTROPHE.sub(r"\1n't", sentence)
    words = _WORD.findall(sentence)
    words += [f"^{word}" for word in words[:1]]
    if not sentence.isascii():
        words.append(_NOT_ASCII)
    forms = _forms()
    return {
        cue for word in forms.keys() & words for cue, form in forms[word] if form.search(sentence)
    }


@cache
def _forms() -> dict[str, list[_CuePattern]]:
    """The cues' patterns, indexed by a word that each needs. Trying all is ten times slower."""
    table = tomllib.loads(files(__package__).joinpath("cues.toml").read_text(encoding="utf-8"))
    forms = defaultdict(list)
    for name, entry in table["cues"].items():
        cue = Cue(name, *entry["weights"])
        foreign = "|".join(entry[each] for each in _LANGUAGES if each in entry)
        for words, source in (entry["forms"] | ({_NOT_ASCII: foreign} if foreign else {})).items():
            for part, meaning in (table["parts"] | {"verb": VERB}).items():
                source = source.replace(f"<{part}>", meaning)
            for word in words.split(" "):
                forms[word].append(_CuePattern(cue, re.compile(source)))
    return dict(forms)
