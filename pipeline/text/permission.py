"""Permission to commit, push, merge, delete or deploy. It is given for one time, and is no rule."""

import re

_ACT = (
    r"(?:(?:git |force[- ])?(?:commit|push|merge|amend|delete|deploy|release|publish|ship|land)"
    r"|(?:open|create|raise|make|submit|put up|launch|file) (?:\S+ ){0,2}?(?:prs?|pull requests?))"
)
_LEAD = (
    r"(?:(?:when|once|if|whenever|as soon as) [^,]{1,80}, )?"
    r"(?>(?:(?:ok(?:ay)?|yes|no|just|now|please|always|then|and|also|go ahead and|feel free to"
    r"|(?:you|we|(?:the )?agents?)(?: can| may| should| have (?:my )?permission to"
    r"|(?:'re| are| is) (?:allowed|free) to)"
    r"|it'?s (?:ok(?:ay)?|fine|safe) to|i allow you to|let'?s|from now on),? ){0,5})"
)
_GRANT = re.compile(rf"{_LEAD}({_ACT})\b(?! (?:messages?|titles?|notes?|conflicts?|hooks?)\b)")
_NOT = r"(?:no need to|don'?t|do not|never|stop|must not)"
_UNASKED = re.compile(
    rf"{_NOT} (?:\w+ ){{0,2}}(?:ask|wait|confirm)[^\n]{{0,60}}?\b(?:commit|push|merg|delet|deploy)"
    rf"|{_ACT}\b.{{0,60}}\b(?:without|{_NOT}) (?:ask|wait|confirm)"
)
_FORBIDDEN = re.compile(rf"{_NOT} (?:\w+ )?{_ACT}\b")
# A condition, or a way round a safeguard, only widens the permission.
_WIDENS = r"(?:it|that|well|you|no|soon|long|needed|admin|force)\b|--(?:force|no-verify|admin)|-f\b"
_MANNER = re.compile(
    rf"\b(?:using|with|as|(?:on|in|from|to|into) an?)\b ((?!{_WIDENS}).+)"
    rf"|(\bdraft\b|(?!{_WIDENS})--\w.*)"
)
_CONDITION = re.compile(r" (?:as (?:soon|long) as|when(?:ever)?|once|if) ")
_LIMITED = re.compile(r"\b(?:not|never|only|instead|rather|before|first)\b|n't\b")
_OTHER_SCRIPTS = re.compile(
    r"(?:提交|推送|合[併并]|[刪删]除|[刪删]掉|部署|[發发][布佈]|上[線线]|コミット|プッシュ"
    r"|マージ|削除|デプロイ"
    r"|リリース|커밋|푸시|머지|삭제|배포|commit|push|merge|deploy)(?! ?(?:前|之前|する前"
    r"|[訊信消]息|メッセージ"
    r"|메시지|전에|하기 전))"
)
# The negation must be the act's own. "Without asking, deploy" has one too.
_NOT_BEFORE = re.compile(
    r"(?:不(?![用必需]要?[確确問问等])|[別别](?![問问等])|勿|禁止)[^，,。]{0,12}$"
)
_NOT_AFTER = re.compile(r".{0,4}?(?:ないで|禁止|지 ?[마말])")
_ORDERED = re.compile(r"\b(?:first|before)\b|, not\b")
_CLAUSE = re.compile(r"[,;.] (?:(?:and|then|so) )?")
_WAIVES = re.compile(
    r"(?i)(?:don'?t|do not|no need to|stop) (?:bother|wait|ask)(?!\w* (?:too|so|until))"
    r"|不[用必需]要?(?:再)?(?:[確确][認认]|[問问]|等)"
    r"|[Rr]un .{0,60}\b(?:on|in|against) prod(?:uction)?\b"
)


def permitted_act(text: str) -> str:
    """The act that a clause asks for, if it is one of these, with a manner or without."""
    text = text.lower().replace("’", "'")
    if match := _GRANT.match(text):
        return match[1]
    match = None if text.isascii() else _OTHER_SCRIPTS.search(text)
    if not match:
        return ""
    before, after = text[: match.start()], text[match.end() :]
    return "" if _NOT_BEFORE.search(before) or _NOT_AFTER.match(after) else match[0]


def waives(text: str) -> bool:
    """Whether it waives a question or a review, or runs in production. Each holds only once."""
    return _WAIVES.match(text) is not None


def manner(text: str) -> str:
    """How the act is to be done, such as "a draft", which may well hold next time."""
    said = _CONDITION.split(text.lower())[0]
    return " ".join("".join(groups) for groups in _MANNER.findall(said))


def is_permission(text: str) -> bool:
    """Whether an instruction does no more than allow such an act."""
    lowered = text.lower().replace("’", "'")
    if _UNASKED.search(lowered):
        return not _FORBIDDEN.search(lowered)
    return not _ORDERED.search(lowered) and any(map(_grants, _CLAUSE.split(lowered)))


def _grants(clause: str) -> bool:
    grant = _GRANT.match(clause)
    asked = clause[grant.start(1) :] if grant else clause
    return bool(permitted_act(clause)) and not manner(asked) and not _LIMITED.search(clause)
