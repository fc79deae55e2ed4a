"""A repeated request as a rule: people's own words, when it is due, and how it was done."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

from thrice.pipeline.fixes.fix import listed
from thrice.pipeline.requests.clauses import (
    CHECK,
    MAX_LENGTH,
    Clause,
    clauses,
    is_chore,
    notions_of,
    things_in,
)
from thrice.pipeline.requests.repeats import RED, Occurrence, Repeat, conversation, conversations
from thrice.pipeline.requests.turns import Turn
from thrice.pipeline.safety.screen import quote
from thrice.pipeline.text.cjk import is_cjk
from thrice.pipeline.text.words import words

_SHARED = 0.25
"""Words that this share of the conversations use belong to the request, and not to one task."""
_MAX_CLAUSES = 4
_OF_ONE_TASK = re.compile(r"(?i)\b(?:this|that|these|those|it|them|here|again|me|my|i)\b|\d")
_NUMBERED = re.compile(r"[-#]\d")  # a ticket, or a branch that is named for one
_NO_ORDER = re.compile(r"(?i)\w+ed\b|\w+$|do (?:we|you) ")
_TAIL = re.compile(r"(?i)(?:,? (?:please|pls|as well|too|again|now|also|thanks)){1,4}$")
_PHRASE = re.compile(
    r"(?i) (?=(?:for|with|to|in|on|of|and|if|so|that|which|about|because)\b)|(?=[(,])"
)
# As in "check that the docs are current", which means nothing if it is cut short.
_CLAUSE_AS_OBJECT = re.compile(r"(?i)(?:make sure|\w+ (?:if|whether|that)) ")
_MENTION = re.compile(r"(?<!\w)@(?:\.\.?/)*([\w./-]*\w)")
_MENTIONS = re.compile(rf"{_MENTION.pattern}(?: {_MENTION.pattern})*")
_WHEN = re.compile(r"(?i)\b(?:before|after|when|first|until)\b")
_MERGED = re.compile(r"(?i)\bmerged\b")
_AFTER = {
    "looked": "before you change any code",
    "edited": "after each change",
    "committed": "when you commit",
    "pushed": "after you push",
}


def core(repeat: Repeat) -> str:
    """The request alone, in the words that most of those who made it would agree with."""
    if repeat.keys[0] == RED:
        return "Run the checks before you commit"
    command = "/" + repeat.keys[0].removeprefix("named ")
    if sum(each.clause.text.startswith(command) for each in repeat.occurrences) * 2 >= len(
        repeat.occurrences
    ):
        return f"Run {quote(command)}"
    groups = [repeat.occurrences, *repeat.companions][:_MAX_CLAUSES]
    groups.sort(key=lambda group: sum(each.place for each in group) / len(group))
    *first, last = dict.fromkeys(map(_typical, groups))
    if is_cjk(last):
        return "，".join([*first, last])
    text = f"{', '.join(first)} and {last}" if first else last
    return text[0].upper() + text[1:]


def rule_text(repeat: Repeat, turns: list[Turn], actions: Counter[str]) -> str:
    """The rule for a repeated request. `turns` and `actions` are those of the whole project."""
    if repeat.keys[0] == RED:
        return _checks_first(repeat)
    request, occurrences = core(repeat), repeat.occurrences
    kinds = Counter(each.clause.kind for each in occurrences)
    if is_cjk(request):
        return f"{request}。"
    how = _how(repeat, actions, request)
    if kinds["permission"]:
        return _with_manner(request, occurrences[0].clause, how)
    if kinds["ban"]:
        return f"{request}."
    if is_standing(repeat, 2):
        return f"Always {request[0].lower()}{request[1:]}{how}."
    if not kinds["request"] and not request.startswith("Run "):
        return f"Remember what people keep having to add: {request}{how}."
    if subjects := _subjects(repeat, turns):
        return f"{request}{how} without being asked, for work on: {subjects}."
    occasion = "" if _WHEN.search(request) else _when_due(repeat)
    return f"{request}{how}{' ' * bool(occasion)}{occasion}, without being asked."


def is_standing(repeat: Repeat, least: int) -> bool:
    """Whether at least `least` conversations say that it always holds, permissions aside."""
    said = (each for each in repeat.occurrences if each.clause.standing and not each.clause.act)
    return conversations(said) >= least


def _typical(occurrences: list[Occurrence]) -> str:
    """The most typical wording of the request, without trailing phrases specific to one task."""
    used: dict[str, set[str]] = {}
    for each in occurrences:
        for notion in _words(each.clause.text):
            used.setdefault(notion, set()).add(conversation(each.turn))
    total = conversations(occurrences)
    share = {notion: (len(where) - 1) / max(total - 1, 1) for notion, where in used.items()}

    def trimmed(text: str) -> str:
        is_one_phrase = is_cjk(text) or _CLAUSE_AS_OBJECT.match(text)
        first, *rest = [text] if is_one_phrase else _PHRASE.split(text)
        phrases = [first, *takewhile(lambda phrase: not _NUMBERED.search(phrase), rest)]
        while len(phrases) > 1 and all(share.get(w, 0) < _SHARED for w in _words(phrases[-1])):
            phrases.pop()
        text = _TAIL.sub("", " ".join(phrases).replace(" ,", ",")).strip()
        return text + ")" * (text.count("(") > text.count(")"))

    def worth(clause: Clause) -> float:
        text = trimmed(clause.text)
        is_whole = clause.kind not in ("fragment", "remark") and not _NO_ORDER.match(text)
        shared = sum(share.get(word, 0) - _SHARED for word in _words(text))
        strays = len(_OF_ONE_TASK.findall(text)) + 4 * (text.count("` agent") > 1)
        return 3 * is_whole + shared - strays / 2

    text = trimmed(max((each.clause for each in occurrences), key=worth).text)
    text = _MENTIONS.sub(lambda run: listed(_MENTION.findall(run[0]), MAX_LENGTH), text)
    return text[0].lower() + text[1:] if text[1:2].islower() else text


def _words(text: str) -> set[str]:
    return {*notions_of(text), text.partition(" ")[0].lower()}


def _occasion(occurrence: Occurrence) -> str:
    """When it was asked for: by a permission in the same turn, else by the agent's progress."""
    turn, said = occurrence.turn, clauses(occurrence.turn.text)
    if any(_MERGED.search(each.text) for each in said[: occurrence.place]):
        return "after a pull request is merged"
    if any(each.act for each in said[occurrence.place + 1 :]):
        return "before you commit"
    if acts := [each.act for each in said[: occurrence.place] if each.act]:
        return "when you commit" if acts[-1] == "commit" else _AFTER["pushed"]
    return _AFTER.get(turn.before, "")


def _when_due(repeat: Repeat) -> str:
    """When it was usually asked for. A branch is due before the work, and other chores with it."""
    [(usual, count)] = Counter(map(_occasion, repeat.occurrences)).most_common(1)
    if not {"make branch", "make worktre"}.isdisjoint(repeat.keys):
        return "before you start a change"
    if "plan" in things_in(repeat.keys[0]):
        return _AFTER["looked"]
    is_made = any(key.startswith("make ") and is_chore(key) for key in repeat.keys)
    if count * 2 < len(repeat.occurrences) or (
        is_made and usual in (_AFTER["looked"], _AFTER["pushed"])
    ):
        return "when a change calls for it" if is_made else ""
    return usual


def _subjects(repeat: Repeat, turns: list[Turn]) -> str:
    """For a subagent, the words that recur in the tasks given to it."""
    kind, _, name = repeat.keys[0].partition(" ")
    if kind != "named":
        return ""
    errands = {(conversation(turn), turn.errands[name]) for turn in turns if name in turn.errands}
    used = {(where, word) for where, errand in errands for word in words(errand)}
    counts = Counter(word for _, word in used if len(word) > 3 and notions_of(word))
    usual = [word for word, count in counts.items() if count > 2 and word not in name]
    usual.sort(key=lambda word: (-counts[word], word))
    return ", ".join(usual[:4])


def _how(repeat: Repeat, actions: Counter[str], request: str) -> str:
    """The command, helper or file with which agents answered this request, and few others."""
    own = {each.turn.event: each.turn for each in repeat.occurrences}
    taken = _count_items(turn.actions for turn in own.values())
    for action, count in taken.most_common(5):
        is_telling = count * 2 >= len(own) and count > 1 and actions[action] <= 3 * count
        is_related = not set(notions_of(action.replace("-", " "))).isdisjoint(notions_of(request))
        if is_telling and is_related and action.lower() not in request.lower():
            return f" ({quote(action)})"
    return ""


def _with_manner(request: str, clause: Clause, how: str) -> str:
    """A rule about how to do something that needs permission. It does not grant the permission."""
    verb, _, rest = request.partition(" ")
    if " " in clause.act.removeprefix("git "):
        return f"When a pull request is wanted, {verb.lower()} {rest}{how}."
    manner = re.sub(r"(?i)^(?:(?:it|this|that|them|these|the changes) )", "", rest)
    return f"When you are asked to {verb.lower()}, do so {manner}{how}."


def _checks_first(repeat: Repeat) -> str:
    turns = {each.turn.event: each.turn for each in repeat.occurrences}.values()
    ran = _count_items(turn.checks for turn in turns).most_common(3)
    usual = [check for check, count in ran if count > 1 and count * 3 >= ran[0][1]]
    named = (CHECK.search(each.clause.text) for each in repeat.occurrences)
    said = Counter(found[0].lower() for found in named if found).most_common(1)
    is_agreed = said and said[0][1] * 3 >= len(repeat.occurrences) * 2
    checks = listed(usual) or (f"the {said[0][0]}" if is_agreed else "the linter and the tests")
    return f"Run {checks} before you commit or say that you are done, and mend what fails."


def _count_items(lists: Iterable[list[str]]) -> Counter[str]:
    return Counter(item for each in lists for item in each)
