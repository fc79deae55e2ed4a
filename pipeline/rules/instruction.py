"""A mined lesson is an instruction and then a reason. This takes the instruction out."""

import re

CODE = re.compile(r"`([^`]+)`")
_REASON = re.compile(r"; |, (?:which|not|an option) |\. ")
_ONLY_A_FACT = ("`", "Various ", "Queries ", "Scripts ", "Known cause ")


def instruction_of(lesson: str) -> str:
    """The lesson without its reason. Empty if it only states a fact."""
    if lesson.startswith(_ONLY_A_FACT):
        return ""
    prose = CODE.sub(lambda code: "`" * len(code[0]), lesson)
    reason = _REASON.search(prose)
    return f"{lesson[: reason.start()]}." if reason else lesson
