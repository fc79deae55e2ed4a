"""Extracts the instruction from a correction, and judges whether it holds for later tasks."""

import re

from thrice.pipeline.detection.corrections.objection import Objection, Sentence
from thrice.pipeline.detection.corrections.openings import DIRECTION, VERB
from thrice.pipeline.text.cjk import is_cjk
from thrice.pipeline.text.permission import is_permission
from thrice.pipeline.text.words import terms

MAX_LESSON = 280

_LEAD_IN = re.compile(
    r"^(?:(?:(?:that|this|it)(?:'s| is) "
    r"(?:wrong|incorrect|not (?:right|correct|what i \w+(?: for)?))"
    r"|wrong|(?:as|like) i said|how many times[^,:?]{0,40}|for the \w+ time|remember|again)"
    r"\s*[,:;–—-]+\s*"
    r"|i(?:'ve| have)? (?:already |just )?(?:told you|said|asked you)(?: before| already| twice)?"
    r"(?: to\b| that\b|[,:])? (?=\S+ \S)"
    r"|(?:from now on|going forward|next time|in (?:the )?future|please|pls|remember to)\b[,:]? "
    r"|you (?:should|must|need to|have to) (?!have\b)|let'?s "
    r"|i(?:'d| would)? (?:like|want|need) (?:you|us) to ){1,4}",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"^(?:(?:can|could|would|will|can'?t|shouldn'?t) (?:you|we)|why (?:not|don'?t (?:you|we))"
    r"|wouldn'?t it be \w+ to) (?:(?:please|just|also|maybe) )*",
    re.IGNORECASE,
)
_TAIL = re.compile(r"(?:,? (?:please|pls|thanks|thank you|ok\?))?[ .!?]{0,9}$", re.IGNORECASE)
# Words that only complain. A sentence with no other words does not say what to do.
_PROTEST = frozenset(
    terms(
        "wrong incorrect right correct try again ask mean meant want said told tell misunderstood "
        "understand misread stop undo revert back put change work way quite exactly times many "
        "already look think know let wait mistake broke broken fix redo bad good listen read "
        "leave alone untouched touch skip keep bother worry anything "
        "completely totally missed forgot something everything request question point one "
        "틀렸어 틀렸어요 틀렸습니다 그게 그거 그건 아니야 아니라 아니에요 다시 해 해줘 해봐 "
        "잘못됐어"
    )
)
_FOR_NOW = re.compile(
    r"\b(?:for now|this time|right now|today|yet|this once|(?:for|in) this (?:one|task|pr|change)"
    r"|this (?:morning|afternoon|evening|week)|tomorrow|tonight"
    r"|at the moment|in this case|for the time being)\b|이번[에엔만]|일단|지금은"
    r"|[暫暂][時时]|[這这]次|先不|先[別别]|目前|今回|今は|まだ|とりあえず|一旦",
    re.IGNORECASE,
)
_POINTS_AT_THE_WORK = re.compile(
    r"\b(?:it|that|these|those|them|there|this(?! (?:repo|project|codebase|team)))\b"
    r"|\bline \d|\b(?:called|named|rename|here)\b|\"|\w\.(?:py|go|[jt]sx?|rs|java|rb)\b|[그이저]거",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:it|that|these|those|them|they|one)\b", re.IGNORECASE)
# Signs that a sentence is about this task: a report, a condition or a specific name.
_OF_THIS_TASK = re.compile(
    r"(?:I|If|For|Q|No need|Remember|Sort of|Why|The|Not|Don'?t need)\b"
    r"|(?:Instead of|Rather than) [^,]*$|No [\w ]{1,40} needed"
    r"|(?:Use|Reuse|Show|Rebase) (?:the|our branch) (?!\w+ (?:not|instead))"
    r"|.{0,200}(?:\b\d{3,}|\bline \d|\bthing\b|\bfirst place)"
)
_ORDERS = re.compile(rf"(?i)(?:{VERB}|don'?t|stop|avoid|no|never|we)\b")
_WISH = re.compile(
    r"(?i)\b(?:should|must|needs?|ha(?:ve|s) to|instead|rather|always|never|only|prefer|, not)\b"
)
_PREFERENCES = ("prohibition", "contrast", "alternative", "dislike", "reminder")


def instruction_in(objection: Objection) -> str:
    """The instruction in one or two of the speaker's sentences; empty if they only complain."""
    telling = [sentence for sentence in objection.sentences if _tells(sentence)]
    cued = [index for index, sentence in enumerate(telling) if _objects(sentence)]
    # Start at the first sentence that objects, or at the beginning after an opening "no".
    start = cued[0] if cued and not objection.denies else 0
    if start and _POINTS_AT_THE_WORK.match(telling[start].text):
        start -= 1
    elif _is_reproach(telling[start : start + 2]):
        start += 1
    text = ""
    for sentence in telling[start : start + 2]:
        if text and "new request" in sentence.cues:
            break
        longer = f"{text} {as_instruction(sentence.text)}".strip()
        if len(longer) > MAX_LESSON:
            return text or longer[:MAX_LESSON].rsplit(" ", 1)[0] + "…"
        text = longer
    return text


def is_lasting(objection: Objection, lesson: str) -> bool:
    """Whether it states a way of working, which an agent on another task could follow."""
    if not lesson or is_for_the_moment(lesson) or _OF_THIS_TASK.match(lesson):
        return False
    if objection.has("standing", "convention"):
        return True
    if objection.has("misunderstood", "undoing") or lesson.endswith("?"):
        return False
    instruction = re.split(r"[.;] |, (?=it|that|they)| because ", lesson)[0]
    # "Not there, but…" does not say what it is about.
    if "?" in instruction or instruction[:4] == "Not " or _POINTS_AT_THE_WORK.search(instruction):
        return False
    if len(instruction) > 100 or instruction.startswith("Too "):
        return False
    is_order = _ORDERS.match(instruction) or instruction.count(" ") < 5
    prefers = instruction.startswith(("Use ", "Reuse ")) or objection.has(*_PREFERENCES)
    if is_cjk(lesson):
        return objection.has("prohibition", "reminder") and len(lesson) <= 40
    return bool(is_order) and prefers


def instructs(lesson: str) -> bool:
    """Whether it says what to do. A report does not, nor a lead-in to something pasted."""
    if not lesson or lesson.rstrip(".").endswith((":", "：")):
        return False
    clauses = re.split(r"[.;:,!] ", lesson)
    return is_cjk(lesson) or any(map(_ORDERS.match, clauses)) or bool(_WISH.search(lesson))


def is_for_the_moment(lesson: str) -> bool:
    """Whether it is a question, a permission or only for now. None of these becomes a rule."""
    asks = lesson.endswith("?") and not re.match(r"(?i)why|should|didn|have", lesson)
    return asks or is_for_now(lesson) or is_permission(lesson)


def is_for_now(text: str) -> bool:
    return _FOR_NOW.search(text) is not None


def _tells(sentence: Sentence) -> bool:
    """Whether it says more than that something is wrong, and is more than a plain question."""
    asks = sentence.text.endswith("?") and not (_REQUEST.match(sentence.text) or _objects(sentence))
    return not asks and not _PROTEST.issuperset(terms(sentence.text))


def _is_reproach(sentences: list[Sentence]) -> bool:
    """Whether a "why did you…?" only leads up to an instruction that can stand without it."""
    if len(sentences) < 2 or "blame" not in sentences[0].cues or sentences[0].text[-1] != "?":
        return False
    then = sentences[1]
    instructs = _objects(then) or DIRECTION.match(then.text) is not None
    return instructs and not _PRONOUN.search(then.text)


def _objects(sentence: Sentence) -> bool:
    return bool(sentence.cues - {"new request", "own slip"})


def as_instruction(sentence: str) -> str:
    text, requested = _REQUEST.subn("", _LEAD_IN.sub("", sentence))
    end = "?" if text.endswith("?") and not requested else "."
    text = re.sub(r"^not (?:to |(?=(?:use|add|run|touch|edit) ))", "do not ", text)
    first = text.partition(" ")[0]
    if first.replace("'", "").isalpha() and first.islower() and not _is_subject(text):
        text = text[0].upper() + text[1:]
    return text if text.endswith(("。", "！", "？")) else _TAIL.sub("", text, count=1) + end


def _is_subject(text: str) -> bool:
    """Whether the first word may be a tool's name, whose case matters: "pnpm, not npm"."""
    return re.match(r"(?!it\b|th)\w+,? (?:not|is|instead|[가-힣])", text) is not None and not (
        text.startswith("do not")
    )
