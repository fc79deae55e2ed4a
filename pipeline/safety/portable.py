"""Taking out of a shared rule what is true of one machine, one person or one day."""

import re

_HOME = re.compile(
    r"(?<![\w.~…])(?:(?:(?:/\w{1,12}){0,2}/(?:home|Users)|[A-Z]:[\\/]Users)[\\/][^\\/\s`'\":]++"
    r"|/root\b)"
)
_TEMPORARY = re.compile(r"(?<![\w.~…])(?:/private)?/(?:tmp|var/tmp|var/folders)/[^\s`'\":,)]++")
_ADDRESS = re.compile(r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}+@[A-Za-z][\w-]{0,60}+\.[A-Za-z.]{2,20}\b")
_BRANCH = re.compile(r"\b(?:feat|feature|fix|bugfix|hotfix|chore|release)/[\w.]++-[\w./-]++")
_LONG_WORD = re.compile(r"[A-Za-z0-9+]{12,}+")
_CHANGE_OF_CLASS = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")


def portable(text: str) -> str:
    if "/" in text or "\\" in text:
        text = _BRANCH.sub("<branch>", _TEMPORARY.sub("<temporary path>", _HOME.sub("~", text)))
    if "@" in text:
        text = _ADDRESS.sub("<email>", text)
    return _LONG_WORD.sub(lambda word: "…" if _looks_random(word[0]) else word[0], text)


def _looks_random(word: str) -> bool:
    return word.isdigit() or len(_CHANGE_OF_CLASS.findall(word)) >= 4
