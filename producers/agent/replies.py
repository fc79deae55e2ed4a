"""Taking a plan, a thought or an action out of what a model wrote around it."""

import re

_INVENTED = re.compile(r"^Observation:", re.MULTILINE)
_BLOCK = re.compile(r"(?:[^\n]*:\n+)?(`{3,})[\w+-]*\n(.*?)\n\1(?:\n|$)", re.DOTALL)
_SPAN = re.compile(r"`([^`\n]+)`\.?")


def part_of(reply: str, part: str) -> tuple[str, bool]:
    """The plan, reasoning or action, and whether the reply shows where that ends.

    Models copy the labels of a prompt, put an action in backticks and explain it afterwards, and
    go on to invent its result.
    """
    text, *invented = _INVENTED.split(reply.strip(), maxsplit=1)
    text = re.sub(rf"(?i)^{part}s?:", "", text).strip()
    if part == "action":
        if block := _BLOCK.match(text):
            return block[2].strip(), True
        if span := _SPAN.fullmatch(text):
            return span[1], True
    return text, bool(invented)
