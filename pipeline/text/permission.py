"""Permission to commit, push, merge, delete or deploy. It is given for one time, and is no rule."""

import re

_ACT = (
    r"(?:(?:git |force[- ])?(?:commit|push|merge|amend|delete|deploy|release|publish|ship|land)"
    r"|(?:open|create|raise|make|submit|put up|launch|file) (?:\S+ ){0,2}?(?:prs?|pull requests?))"
)
_LEAD = (
    r"(?>(?:(?:ok(?:ay)?|yes|no|just|now|please|always|then|and|also|go ahead and|feel free to"
    r"|(?:you|we)(?: can| may| should| have (?:my )?permission to|(?:'re| are) (?:allowed|free) to)"
    r"|it'?s (?:ok(?:ay)?|fine|safe) to|i allow you to|let'?s|from now on),? ){0,5})"
)
_GRANT = re.compile(rf"{_LEAD}({_ACT})\b(?! (?:messages?|titles?|notes?|conflicts?|hooks?)\b)")
_UNASKED = re.compile(
    rf"(?:no need to|don'?t|do not|never|stop) (?:\w+ ){{0,2}}(?:ask|wait|confirm)"
    r"[^\n]{0,60}?\b(?:commit|push|merg|delet|deploy)"
    rf"|{_ACT}\b.{{0,60}}\b(?:without|don'?t|do not|no need to) (?:ask|wait|confirm)"
)
_MANNER = re.compile(
    r"\b(?:using|with|as|(?:on|in|from|to|into) an?)\b ((?!it\b|that\b|well\b|you\b).+)"
    r"|(\bdraft\b|--(?!force|no-verify)\w.*)"
)
_LIMITED = re.compile(r"\b(?:not|never|only|instead|rather|before|after|first)\b|n't\b")
_OTHER_SCRIPTS = re.compile(
    r"(?:提交|推送|合[併并]|[刪删]除|[刪删]掉|部署|[發发][布佈]|上[線线]|コミット|プッシュ"
    r"|マージ|削除|デプロイ"
    r"|リリース|커밋|푸시|머지|삭제|배포|commit|push|merge|deploy)(?! ?(?:前|之前|する前"
    r"|[訊信消]息|メッセージ"
    r"|메시지|전에|하기 전))"
)
_FORBIDDEN_IN_OTHER_SCRIPTS = re.compile(r"不|[別别]|勿|禁止|ないで|지 ?[마말]")


def permitted_act(text: str) -> str:
    """The act that a clause asks for, if it is one of these, with a manner or without."""
    text = text.lower().replace("’", "'")
    if match := _GRANT.match(text):
        return match[1]
    match = None if text.isascii() else _OTHER_SCRIPTS.search(text)
    return match[0] if match and not _FORBIDDEN_IN_OTHER_SCRIPTS.search(text) else ""


def manner(text: str) -> str:
    """How the act is to be done, such as "a draft", which may well hold next time."""
    return " ".join("".join(groups) for groups in _MANNER.findall(text.lower()))


def is_permission(text: str) -> bool:
    """Whether an instruction does no more than allow such an act."""
    lowered = text.lower().replace("’", "'")
    if _UNASKED.search(lowered):
        return True
    limits = _LIMITED.search(lowered) and not re.search(r"\bafter (?:each|every|you)", lowered)
    return bool(permitted_act(text)) and not manner(text) and not limits
