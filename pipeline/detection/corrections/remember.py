"""An instruction that a person says to remember, or to put in the rule file."""

import re

from thrice.pipeline.detection.corrections.lesson import as_instruction
from thrice.pipeline.detection.corrections.objection import parse_objection
from thrice.pipeline.detection.corrections.openings import DIRECTION

MAX_TEXT = 400

_PLACE = (
    r"(?:(?:the|your|our) )?@?(?:(?:agents|claude|gemini)\.md|\.?cursorrules|memory|rules? file"
    r"|rules"
    r"|instructions)"
)
_ASKS = (
    r"(?:remember|memori[sz]e|make (?:this|that|it) a rule|for future reference"
    r"|(?:add|put|save|write|note|record|store)(?: (?:this|that|it|a (?:rule|note"
    r"|line)))?(?: down)?"
    rf" (?:to|in|into) {_PLACE})"
    r"(?: (?:this|that|it))?(?: (?:for|in) (?:the future|next time|later)| from now on"
    r"| going forward)?"
)
_POLITE = r"(?:(?:and|also|please|pls|so|ok|no|can you|could you),? ){0,3}"
_BEFORE = re.compile(
    rf"(?i){_POLITE}(?:(?:{_ASKS})(?: ?[:,–—-]|(?<=that)| that| to(?= always| never))"
    r"|(?:[請请])?[記记]住[:：,，]?|覚えて(?:おいて)?(?:ください)?[:：、。]"
    r"|기억해\S{0,3}[:,.]) *+(.{4,})"
)
_AFTER = re.compile(
    rf"(?i)(?:^|(?<=[.!,;]) |(?= and | [–—-] ))[ –—-]{{0,3}}{_POLITE}(?=\w+ (?:th|it\b))(?:{_ASKS})"
    r"(?:,? please)?[.!?]?$|[，。、](?:[請请])?(?:[記记]住|覚えて(?:おいて)?(?:ください)?)[。！]?$"
)
# "Remember that this is urgent" only reminds the agent of the work in hand.
_ABOUT_THE_WORK = re.compile(
    r"(?i)(?:this|that|it|these|those|i|when|how|what|there)\b(?! (?:repo|project))"
)
_STATES_A_WAY = re.compile(
    r"(?i)\b(?:always|never|we|our|must|should|only|not|every|all|needs?)\b|n't\b"
)


def to_remember(text: str, last_correction: str) -> str:
    """The instruction that the text asks to remember, or empty.

    A bare "remember that" refers to `last_correction`.
    """
    if len(text) > MAX_TEXT:
        return ""
    text = " ".join(text.split())
    if match := _AFTER.search(text):
        said = text[: match.start()].rstrip(" ,;")
        return _instruction(said, any_fact=True) if said else last_correction
    if match := _BEFORE.fullmatch(text):
        asked = text[: match.start(1)].lower()
        return _instruction(
            match[1], any_fact=not asked.rstrip(", ").endswith(("remember", "that"))
        )
    return ""


def _instruction(text: str, any_fact: bool) -> str:
    sentences = [each.text for each in parse_objection(text).sentences if each.text]
    sentences = [each for each in sentences if not each.endswith("?")][:2]
    if not sentences or _ABOUT_THE_WORK.match(sentences[0]):
        return ""
    is_way = DIRECTION.match(sentences[0]) or _STATES_A_WAY.search(sentences[0])
    return " ".join(map(as_instruction, sentences)) if is_way or any_fact else ""
