"""Splits a message into clauses, each with keys that match the same request in other words."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from thrice.pipeline.detection.corrections.lesson import is_for_now
from thrice.pipeline.requests.vocabulary import CHORES, VAGUE, VERBS
from thrice.pipeline.text.cjk import cjk_terms, is_cjk, is_negative
from thrice.pipeline.text.concepts import notions_in_order
from thrice.pipeline.text.permission import manner, permitted_act, waives

Kind = Literal["request", "fragment", "ban", "permission", "red", "remark"]
"""A `fragment` names a thing with no verb. `red` says that a check fails, or asks for its run."""

MAX_CLAUSES = 24
MAX_LENGTH = 200
_OBJECT = 5
_FRAGMENT = 4
_SHORT = 4
_VERB_NOTIONS = frozenset(notions_in_order(" ".join(verb for verb in VERBS if VERBS[verb])))

_VERB = "|".join([*VERBS, "commit", "push", "merge", "delete", "deploy", "don't", "never"])
_BREAK = re.compile(
    r"(?<=[.!?])\s++|\n|\.{2,}+(?!/)| [–—-] |[;，。！？；、]|(?<=[一-鿿]) (?=[一-鿿])"
    rf"|(?:[,:] (?>(?:and |then |but )*)| (?:and|then|but)(?: then| also)? |(?<=merged) )"
    rf"(?=(?i:{_VERB}|also|then|please|let'?s|can|do)\b)"
)
_FILLER = re.compile(
    r"(?i)(?>(?:[\W\d]{1,4} |(?:ok(?:ay)?|yes|yeah|yep|no|and|also|then|now|next|so|but|please"
    r"|pls|just|first|maybe|probably|finally|great|good|thanks|nice|oh|cool|important|i think"
    r"|go ahead and|after that|one more thing)\b[,:!]? )*)"
)
_ASKING = re.compile(
    r"(?i)(?>(?:(?:let'?s|(?:can|could|would|will|should|shall) (?:you|we|u)|did you|have you"
    r"|(?:we|you) (?:also )?(?:should|must|need to|have to)|need to|i(?: want|'d like| would like)"
    r"(?: you)? to|(?:make sure|ensure|be sure) (?:you|to|we)|(?:don'?t forget|remember"
    r"|you forgot) to"
    r"|always|from now on,?|next time,?|also|please|just|now|first|maybe|probably"
    r"|carefully|thoroughly) )+)"
)
_MISSING = re.compile(
    r"(?i)(?:(?:what|how) about|you (?:forgot|missed)|don'?t forget|(?:it |this "
    r"|we )?(?:still )?needs?"
    r"|where(?:'s| is| are)|missing) "
)
_BAN = re.compile(
    r"(?i)(?:(?:we|you) )?(?:don'?t|do not|never|stop|no more|no longer|must not) (?!forget)"
)
_STANDING = re.compile(
    r"(?i)(?:^|(?:you|we|and|please|also) (?:should |must )?)(?:always|never) (?!mind)|from now on"
    r"|every time|以[後后]|一律|每次都|永[遠远]|今後|必ず|常に|毎回|항상|앞으로"
)
_CONTINUES = re.compile(r"(?i)and |also |did you|have you|don'?t forget|you forgot|you missed")
_SAYS_MORE = re.compile(
    r"(?i)\b(?:is|are|was|were|it|i|we|you|that|this|they|what|why|how|which|when|where|does|has"
    r"|have|not|no|\w+ed)\b|'s\b|\d|^\W*$"
)
_AFTER_OBJECT = re.compile(
    r"(?i) (?:if|when|because|so|that|which|since|before|after|until|where|how|why|what|whether"
    r"|but|as well|to (?!the|an?\b|each|all|them))\b|[(,:]"
)
CHECK = re.compile(
    r"\b(?:lint\w*|tests?|test suite|ci|build|type-?checks?|checks|clippy|tsc|mypy|format\w*)\b",
    re.IGNORECASE,
)
_RED = re.compile(
    rf"(?i){CHECK.pattern}(?: \w+){{0,3}}? (?:fail|broke|red\b|errors?\b|issues\b|not pass)"
    rf"|^(?:fix|run)(?: \w+){{0,3}}? {CHECK.pattern}(?: \w+| before .*)?\W*$"
)
_HELPER = re.compile(r"""@"([\w:-]+) \(agent\)"|@agent-([\w:-]+)""")
_NAMED = re.compile(
    r"`([\w:-]{3,40})` agent|(?<!\S)/([a-z][\w:-]{2,40}+)(?![/.])"
    r"|\b([a-z]{2,}(?:-[a-z]{2,})+) (?:skill|command|agent)|(?<=[ (])([A-Z][a-z]+: ?[A-Z][a-z]+)\b"
)
_PATH = re.compile(r"@?(?>(?:[\w.-]*+/)*)([\w-]++)\.(?:mdx?|rst|txt)\b")
_ISSUE = re.compile(r"(?i)\bissues?\b(?! \d)")
_ADDRESS = re.compile(r"https?://\S+")
_ASKS_IN_OTHER_SCRIPTS = re.compile(
    r"[請请]|[幫帮]我|[記记]得|[跟給给]我|一下|也要|[別别]忘|[順顺]便|[使先]用|更新|[補补]上?|加上"
    r"|(?:て|で)(?:ください|下さい|ね|おいて)?$|[写寫]了$|忘れ|お願い|줘|세요"
)
_TELLS_IN_OTHER_SCRIPTS = re.compile(r"(?<![幫帮跟給给])我|[為为]什|怎[麼么]|是不是")


class Clause(NamedTuple):
    text: str
    """From its verb on, without "please" and the like."""
    kind: Kind
    keys: frozenset[str] = frozenset()
    notions: frozenset[str] = frozenset()
    """All of its terms, with synonyms made one."""
    subjects: frozenset[str] = frozenset()
    """For a short clause, a key for each thing in it, whatever is to be done with the thing."""
    standing: bool = False
    """It is said to hold from now on."""
    continues: bool = False
    """Its words show that it adds to work that was done."""
    act: str = ""
    """For a permission, what it allows."""


@lru_cache(maxsize=8192)
def clauses(text: str) -> tuple[Clause, ...]:
    helper = r"`\1\2` agent" if is_cjk(text) else r"the `\1\2` agent"
    text = _HELPER.sub(helper, _ADDRESS.sub("", text))
    pieces = (piece.strip(" \t\\") for piece in _BREAK.split(text, MAX_CLAUSES)[:MAX_CLAUSES])
    return tuple(_clause(piece) for piece in pieces if piece)


def start_of(clause: Clause, text: str) -> int:
    """Where a clause begins in its message, or -1. A subagent's mention is reworded in a clause."""
    before, *named = re.split(r"(?:the )?`([\w:-]+)` agent", clause.text, maxsplit=1)
    for mention in _HELPER.finditer(text) if named else ():
        if named[0] in mention.groups():
            at = mention.start()
            return at - len(before) if text.endswith(before, 0, at) else at
    return text.find(clause.text[:30])


def is_chore(key: str) -> bool:
    """Whether the key is a request in any project: a usual chore, a helper agent or a skill."""
    kind, _, thing = key.removeprefix("not ").partition(" ")
    return kind == "named" or (kind, thing) in CHORES


def things_in(key: str) -> frozenset[str]:
    return frozenset(key.removeprefix("not ").split(" ")[1:])


def notions_of(text: str) -> tuple[str, ...]:
    if is_cjk(text):
        return cjk_terms(text)
    return notions_in_order(_ISSUE.sub("ticket", _PATH.sub(r" \1 ", text)))


def _clause(piece: str) -> Clause:
    text = piece[_end(_FILLER, piece) :].rstrip(".!? ")
    said = Clause(text, "remark", notions=frozenset(notions_of(text)))
    if len(text) > MAX_LENGTH or not text or is_for_now(text) or waives(text):
        return said
    said = said._replace(
        subjects=_subjects(text),
        standing=bool(_STANDING.search(piece)),
        continues=bool(_CONTINUES.match(piece)),
    )
    asked = _end(_ASKING, text)
    body = text[asked:]
    if act := permitted_act(body):
        things = [each for each in notions_of(manner(body)) if each not in VAGUE and each != "pr"]
        keys = frozenset(f"manner {each}" for each in things[:_OBJECT])
        return said._replace(text=body, kind="permission", keys=keys, act=act)
    if not text.isascii() and (is_cjk(text) or re.search("[가-힣]", text)):
        return _in_other_script(said)
    if ban := _BAN.match(body):
        keys = frozenset(f"not {key}" for key in _keys(body[ban.end() :]))
        return said._replace(text=body, kind="ban", keys=keys)
    if _RED.search(body):
        return said._replace(kind="red")
    verb = body.partition(" ")[0].lower()
    if verb in VERBS or (asked and not _SAYS_MORE.search(verb.removesuffix("ed"))):
        return said._replace(text=body, kind="request", keys=_keys(body))
    thing = body[_end(_MISSING, body) :]
    if thing.count(" ") < _FRAGMENT + (thing != body) and not _SAYS_MORE.search(thing):
        said = said._replace(continues=said.continues or thing != body or piece.endswith("?"))
        return said._replace(
            text=thing, kind="fragment", keys=_keys(f"add {thing.replace(':', ' ')}")
        )
    return said._replace(keys=_names(body))


def _keys(request: str) -> frozenset[str]:
    """A request's keys: the kind of verb with its object, pairs of adjacent terms, and names."""
    verb, _, rest = request.partition(" ")
    verb = verb.lower()
    verb = next((each for each in (verb, verb[:-1], verb[:-2], verb[:-3]) if each in VERBS), verb)
    kind = VERBS.get(verb) or verb
    if verb == "make" and rest.startswith(("the ", "it ", "this ", "that ")):
        kind = "work"
    things = [each for each in notions_of(_AFTER_OBJECT.split(f" {rest}")[0]) if each not in VAGUE]
    things = [each for each in things if not each.isdigit()][:_OBJECT]
    keys = {*_names(request)}
    if kind != "work":
        keys |= {f"{kind} {each}" for each in things[:1]}
        keys |= {f"{kind} {each}" for each in things if (kind, each) in CHORES}
        every = [each for each in notions_of(rest) if each not in VAGUE and not each.isdigit()]
        keys |= {f"both {' '.join(sorted(pair))}" for pair in pairwise(every[: 3 * _OBJECT])}
    if verb == "review" and len(things) < 2:
        keys |= {f"run {each}" for each in notions_of(verb)}
    return frozenset(keys)


def _subjects(text: str) -> frozenset[str]:
    things = {each for each in notions_of(text) if len(each) > 1 and not each.isdigit()} - VAGUE
    things -= _VERB_NOTIONS
    return frozenset(f"thing {each}" for each in things if len(things) <= _SHORT)


def _names(text: str) -> frozenset[str]:
    return frozenset(
        f"named {''.join(groups).lower().replace(' ', '')}" for groups in _NAMED.findall(text)
    )


def _in_other_script(said: Clause) -> Clause:
    text = said.text
    if _TELLS_IN_OTHER_SCRIPTS.search(text) or len(text) > MAX_LENGTH // 2:
        return said
    is_ban = (is_negative(text) and text[0] in "不別别請请禁") or (
        "ないで" in text and "忘れ" not in text
    )
    if not (is_ban or said.standing or _ASKS_IN_OTHER_SCRIPTS.search(text)):
        return said
    things = [each for each in notions_of(text) if len(each) > 1 and each not in VAGUE][:8]
    keys = {f"both {' '.join(sorted(pair))}" for pair in pairwise(things)}
    keys = keys or {f"make {each}" for each in things}
    if is_ban:
        return said._replace(kind="ban", keys=frozenset(f"not {key}" for key in keys))
    return said._replace(kind="request", keys=frozenset(keys) | _names(text))


def _end(pattern: re.Pattern[str], text: str) -> int:
    match = pattern.match(text)
    return match.end() if match else 0
