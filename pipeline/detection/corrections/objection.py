"""How strongly a message objects, judged by its words alone."""

import re
from typing import NamedTuple

from thrice.pipeline.detection.corrections.cues import cues_in
from thrice.pipeline.detection.corrections.openings import (
    ACCEPTANCE,
    ASSENT,
    DENIAL,
    DIRECTION,
    EXASPERATION,
    FILLER,
    HESITATION,
)

MAX_SENTENCES = 6

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\.\.\.)\s+|\s*\n\s*|(?<=[。！？])(?=\S)"
)
# Quoted words are mentioned, not said: "show 'never share your code' on the login page".
_MENTIONED = re.compile(r"`[^`]{0,200}`|\"[^\"]{0,200}\"|“[^”]{0,200}”|'(?<!\w')[^']{0,200}'(?!\w)")
_REJECTS = re.compile(r"(?i)\b(?:too \w+|(?:don't|do not) (?:like|want)|overkill)\b")
_FAINT = re.compile(r"(?i)\b(?:not|no|never|nothing|should|only)\b|n't|^why")
_ANSWERS = frozenset({"dislike", "alternative", "suggestion"})


class Sentence(NamedTuple):
    text: str
    cues: frozenset[str]


class Objection(NamedTuple):
    weight: int
    sentences: list[Sentence]
    """What was said, without its opening "no" or "hmm"."""
    denies: bool
    accepts: bool
    """The speaker accepts, declines an offer or says to go on."""
    answers: bool
    """It has only the kind of cue with which people also answer a question."""

    def has(self, *names: str) -> bool:
        return any(not sentence.cues.isdisjoint(names) for sentence in self.sentences)


def parse_objection(text: str) -> Objection:
    sighs, assents = EXASPERATION.match(text) is not None, ASSENT.match(text) is not None
    text, hesitates = HESITATION.subn("", FILLER.sub("", text))
    text, denies = DENIAL.subn("", text)
    text, hesitates_after = HESITATION.subn("", text)
    weights: dict[str, int] = {}
    later: dict[str, int] = {}
    sentences = []
    for index, sentence in enumerate(_SENTENCE_END.split(text, MAX_SENTENCES)[:MAX_SENTENCES]):
        sentence = HESITATION.sub("", FILLER.sub("", sentence))
        found = cues_in(_MENTIONED.sub("X", sentence.lower()))
        if index:
            later |= {cue.name: cue.later for cue in found if cue.name not in weights}
        else:
            weights = {cue.name: cue.leading for cue in found}
        sentences.append(Sentence(sentence, frozenset(cue.name for cue in found)))
    # Later cues do not add up, or any long request would pass for a correction.
    if later:
        strongest = max(later, key=lambda name: (abs(later[name]), name))
        weights[strongest] = later[strongest]
    accepts = ACCEPTANCE.match(text) is not None
    weight = sum(weights.values()) + bool(sighs or hesitates or hesitates_after)
    if not accepts and not any(each > 2 for each in weights.values()):
        # With no strong cue, a negation or an "only" near the start counts as a weak one.
        weight += bool(_FAINT.search(text[:120])) - assents
    if denies and text and not accepts:
        weight += 3
    directs = DIRECTION.match(text) is not None
    strong = {name for name in weights if weights[name] > 2}
    rejects = _REJECTS.search(text) is not None
    answers = not (directs or sighs or rejects) and strong <= _ANSWERS
    return Objection(weight, sentences, bool(denies), accepts, answers)
