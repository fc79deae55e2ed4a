"""Masking what varies between repeats of an error, while keeping what identifies it."""

import re
from functools import lru_cache

_DIGIT = re.compile(r"\d")
_VARIABLE = re.compile(r"[\d/\\@[]|':")
_VOLATILE = re.compile(
    r"(?<![A-Za-z0-9])(?:(?P<url>https?://)(?:[^\s/@]{1,200}@)?(?P<place>[^\s?#'\"`)]{1,200})(?:[?#][^\s'\"`)]*+)?"
    r"|(?P<tmp>(?<![\w.])(?:/private)?/(?:tmp|var/tmp|var/folders)/[^\s'\"`:,)]*+)"
    r"|(?P<time>\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::[\d.,]{2,12})?(?:Z|[+-][\d:]{4,5})?)?"
    r"|\b\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?)"
    r"|(?P<id>\b0x[0-9a-fA-F]{4,16}\b|\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b"
    r"|(?=[a-f]{0,40}\d)(?=\d{0,40}[a-f])[0-9a-f]{7,64}(?![A-Za-z0-9]))"
    r"|(?P<branch>(?<![\w/.-])(?:feat|feature|fix|bugfix|hotfix|chore)/[\w-]{1,80}+(?![./]\w))"
    r"|(?P<module>(?<=task '):[\w-]{1,40}(?=:))"
    r"|(?P<email>(?<![\w.+-])[\w.+-]{1,64}@[a-z][\w-]{0,60}\.[a-z.]{2,20}\b(?![:/])))"
)
# The folders above a file differ between machines and checkouts.
_FOLDERS = re.compile(r"(?<![\w./:~>-])(?:[A-Z]:|~)?(?>(?:[/\\][\w.@+~-]{1,80}){2,30})")
_HOMES = ("/home", "/Users", "/root", "/work", "/opt", "/usr", "/mnt", "/srv", "/private", "~")
_NUMBER = re.compile(
    r"(?<![A-Za-z0-9])(?:(?P<kept>(?i:(?:status|code|http|http/[\d.]{1,3}|error|errno|sqlstate|returned|signal)"
    r"[\"':= \[(]{1,4}[A-Z]{0,4}-?\d{1,5}\b|\bport[ =]\d{2,4}\b|localhost:\d{2,4}\b)"
    r"|(?<![\d.:])[45]\d\d(?= [A-Z(])|^[45]\d\d\b|\b(?:TS|CS|E|ORA-|P)\d{4,5}\b)"
    r"|(?P<word>[A-Za-z]*+\d[A-Za-z0-9]*+(?>(?:[.,]\d++)*)))"
)
_NAME_WITH_DIGITS = re.compile(r"[A-Za-z]+\d{1,2}[A-Za-z]*|(?i:sha|x|aes|rsa)\d+")
_MEASURE = re.compile(r"[\d.,]+([A-Za-z]{0,3})")
_CODE_NAME = re.compile(
    r"(?<![\w.])(?=[A-Z]{5}|[\w.]{0,80}?(?:_|[a-z][A-Z]|\w\.\w))[A-Za-z_]\w*+(?>(?:\.\w++)*)"
)
_PLAIN_WORD = re.compile(r"(?<!\S)[A-Za-z][a-z']*+[.,]?(?!\S)")
_SENTENCE = 10


def mask_volatile(text: str) -> str:
    """Mask ids, times, temporary paths and the private parts of addresses."""
    return _VOLATILE.sub(_placeholder, text.replace("[EMAIL]", "<email>"))


def mask_folders(text: str) -> str:
    return _FOLDERS.sub(_last_part, text) if "/" in text or "\\" in text else text


@lru_cache(maxsize=4096)
def mask(line: str) -> str:
    """Mask as `mask_volatile` does, and also folders and numbers, but not codes and ports."""
    if not _VARIABLE.search(line):
        return " ".join(line.split())
    line = mask_folders(mask_volatile(line))
    return " ".join((_NUMBER.sub(_number, line) if _DIGIT.search(line) else line).split())


def wording(message: str) -> str:
    """Mask the identifiers in a message of ten or more words. They belong to one task."""
    if len(_PLAIN_WORD.findall(message)) < _SENTENCE:
        return message
    return _CODE_NAME.sub(_package, message)


def _package(match: re.Match[str]) -> str:
    """The mask for one identifier. A deeply dotted one keeps its library's name."""
    return match[0].partition(".")[0] + ".…" if match[0].count(".") > 3 else "…"


def _placeholder(match: re.Match[str]) -> str:
    if match["url"]:
        return match["url"] + mask_volatile(match["place"])
    return f"<{match.lastgroup}>"


def _last_part(match: re.Match[str]) -> str:
    path = match[0].replace("\\", "/")
    is_file = "." in path.rpartition("/")[2] or path.startswith(_HOMES) or path[1] == ":"
    return "…/" + path.rpartition("/")[2] if is_file else path


def _number(match: re.Match[str]) -> str:
    word = match["word"]
    if not word or _NAME_WITH_DIGITS.fullmatch(word):
        return match[0]
    measure = _MEASURE.fullmatch(word)
    return "N" + measure[1] if measure else "<id>"
