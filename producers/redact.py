"""Removes secrets from text before it is stored anywhere.

Every event passes through here, in hooks too, so the module needs only the standard library, and
an expression is compiled and run only when one of its clues is in the text. Each expression starts
with a literal and reads no stretch of text twice, which keeps the time linear.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

MARK = "[REDACTED]"

_Spans = Iterator[tuple[int, int]]

_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_.-]pass|pwd|secret|token|credentials?|authorization|cookie"
    r"|(?:api|access|secret|private|account|signing|encryption|master|license|auth)[_-]?key"
    r"|secret_key_base)"
)
# Names under which programs keep things that are not credentials.
_HARMLESS_NAME = (
    r"(?:page|next|prev|continuation|cursor|sync|pagination|cancel|cancellation|eos|bos|pad|unk|sep"
    r"|cls|mask|start|end|stop|first|last|current|unexpected|invalid|bad|per|max|min|has|is|use"
    r"|with|include|show|allow|require|no|old|single|second|third|test|should|must)"
    r"[_.-]?(?:token|credentials?|pwd|pass)$"
)
_VALUE = r"""(?:\\?"((?:[^"\\\n]|\\[^"\n]|\\"(?=\w))*+)|'([^'\n]*+)|([^\s"'`\\](?:[^\s"'`&\\]|&(?![\w-]{1,40}=|&|\s))*+))"""
_NOT_A_VALUE = (
    r"(?i)\$\{?[a-z_]\w*\}?|\$[({].*|%\(?\w*\)?[sdvq]|\{.*\}|\{\{.*|<.*>|[*x.•]+|\W*|\[?redacted.*"
    r"|none|null|nil|true|false|undefined|yes|no|on|off|include|omit|same-origin|read|write"
)
_CODE = r"[A-Za-z_*&]+\d{0,2}(?:\.[A-Za-z_]\w*)*(?:[(\[{].*|[,;:.)\]}]*)"
_TYPES = ("str", "string", "bytes", "text", "required", "password", "this", "the", "is", "must")

_NAME_CLUES = ("pass", "pwd", "secret", "token", "key", "credential", "authorization", "cookie")
_NAME_ENDINGS = (*_NAME_CLUES, "password", "passwd", "passphrase", "credentials", "key_base")
_URL_PASSWORD = r"""://[^\s:/"'<>]{0,200}+:(?!\d+[/?])((?:(?!://)[^\s"'<>]){1,256})@"""
_HEADER = (
    r"""authorization\\?["']?\]?[ \t]{0,9}[:=,][ \t]{0,9}f?\\?["']?"""
    r"(?:bearer|basic|token|bot|apikey|negotiate) ([\w.~+/=:-]{4,}+)"
)
_COOKIE = r"""cookie: ?([\w.-]{1,80}+=[^\n"'\\]*+)"""
_BEARER = r"bearer (?![a-z_.-]{1,23}+(?![\w~+/=]))([\w.~+/=-]{8,}+)"
_SQL_PASSWORD = r"identified (?:with \w{1,40} )?by '([^'\n]{1,200}+)'"
_SIGNED_URL = r"(?:[?&](?:sig|key)|[?&-]signature)=([\w%+/=-]{16,}+)"
_CLIENT_FLAGS = {
    "mysql": r" -p",
    "mariadb": r" -p",
    "curl": r" (?:-u ?|--user[ =])",
    "redis-cli": r" -a ",
    "sshpass": r"(?<=sshpass) -p ?",
    " login ": r" -p ",
    "mongo": r" -p (?![\d:]+\s)",
}

_WORD_BYTES = bytes(
    b"w"[0] if bytes([byte]).isalnum() or byte in b"_-." else b" "[0] for byte in range(256)
)
# A token starts a word, or follows the "n" of an escaped line break.
_SHAPES = (
    r"(?<![A-Za-z0-9]{2})(?<![A-Za-mo-z0-9])(?:"
    r"(?:gh[pousr]_|hf_|npm_|gsk_|r8_|whsec_|shpat_|dop_v1_|xai-)[A-Za-z0-9]{20,}+"
    r"|[sr]k_(?:live|test)_[A-Za-z0-9]{12,}+"
    r"|(?:github_pat_|glpat-|pypi-AgE|AIza|xox[abeprs]-|xapp-|GOCSPX-|lsv2_|ya29\.)[\w-]{16,}+"
    r"|sk-(?=[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]++"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|SG\.[\w-]{16,40}+\.[\w-]{16,}+"
    r"|(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)?)"
)
_PEM_MARK = r"-----(begin|end) [a-z0-9 ]{0,20}private key(?: block)?-----"
_PEM_GAP = r"(?:\s|\\[nr]|\d{1,6}[?\t])*+"  # also escaped breaks and a viewer's line numbers
_PEM_ROW = r"[a-z0-9+/=]++(?:\s|\\[nr])*+"
_PEM_LINE = (
    r"(?:(?:proc-type|dek-info|version|comment):[^\n\\]{0,200}+|[a-z0-9+/=]{16,}+"
    rf"|[a-z0-9+/=]++(?={_PEM_GAP}(?:-----|\[\.\.\.|$)))"
)
_PEM_BODY = rf"{_PEM_GAP}({_PEM_LINE}(?:{_PEM_GAP}{_PEM_LINE})*+)"


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `MARK`. Redacting twice changes nothing."""
    if len(text) < 7:
        return text
    # Taking one secret out can show another, such as one that its quotes had hidden.
    for _ in range(8):
        spans = _secrets(text)
        if not spans:
            break
        parts, done = [], 0
        for start, end in sorted(spans):
            if start >= done:
                parts += (text[done:start], MARK)
            done = max(done, end)
        text = "".join(parts) + text[done:]
    return text


@lru_cache(maxsize=1024)
def names_secret(key: str) -> bool:
    """Whether the value under this key of a tool's arguments is a secret."""
    name = key[-64:].lower()
    if not name.endswith(_NAME_ENDINGS):
        return False
    return bool(_re(_SECRET_NAME + "$").search(name)) and not _re(_HARMLESS_NAME).search(name)


def _secrets(text: str) -> list[tuple[int, int]]:
    # Lower-casing can change the length of text in other scripts; going by ASCII keeps positions.
    data = text.encode("ascii", "replace")
    lower = data.lower().decode()
    spans = list(_shaped(data)) if len(data) >= 20 else []
    for clue in _NAME_CLUES:
        if clue in lower:
            spans += _assigned(text, lower, clue)
            if clue == "key" and "private key" in lower:
                spans += _private_keys(lower)
            elif clue == "pass" and "PASSWORD '" in text:
                spans += _matching(r"PASSWORD '([^'\n]{1,200}+)'", text)
            elif clue in ("authorization", "cookie"):
                spans += _matching(_HEADER if clue == "authorization" else _COOKIE, lower)
    if "@" in lower and "://" in lower:
        spans += _matching(_URL_PASSWORD, lower)
    if "bearer" in lower:
        spans += _matching(_BEARER, lower)
    if "-" in lower and " -" in lower:
        spans += _client_flags(text)
    if "'" in lower and "identified " in lower:
        spans += _matching(_SQL_PASSWORD, lower)
    if "?" in lower and ("sig=" in lower or "signature=" in lower or "key=" in lower):
        spans += _matching(_SIGNED_URL, lower)
    return [(start, end) for start, end in spans if not text.startswith(MARK, start, end)]


@cache
def _re(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _is_value(value: str) -> bool:
    """False for placeholders, references to variables and what is masked already."""
    return not _re(_NOT_A_VALUE).fullmatch(value[:200])


def _assigned(text: str, lower: str, clue: str) -> _Spans:
    """`NAME=value`, `"name": "value"` and `--name value`, where the name says it is a secret."""
    names = _re(clue + r"""(?:word|wd|phrase|s|_base)?(\\?["']?\]?[ \t]{0,40}(?::=|=>|[=:])|[ ])""")
    at = 0
    while found := names.search(lower, at):
        at, sign = found.end(), found[1]
        before = lower[max(0, found.start() - 48) : found.start(1)]
        if sign == " " and not _is_spaced_name(before):
            continue
        name = before[len(before.rstrip("abcdefghijklmnopqrstuvwxyz0123456789_-.")) :]
        if not names_secret(name) or lower.startswith(("=", ":"), at):
            continue
        value = _re(r"[ \t]{0,40}(?:[bru](?=['\"]))?" + _VALUE).match(text, at)
        if not value:
            continue
        group = value.lastindex or 0
        start, end = value.span(group)
        at = end
        if group == 3:
            end = start + len(value[3].rstrip(",;)}") or value[3])
            how = sign[-1] if start == found.end() or sign[-1] == ":" else "spaced ="
            how = " " if sign == " " else how
            if not _is_bare_secret(name, how, value[3], before[: -len(name)]):
                continue
        elif text.startswith("\n", end) or value[group].startswith((")", ",", " ", ";")):
            continue  # the quote closed a prompt, as in input("Password: ")
        if _is_value(text[start:end]) and (len(name) > 5 or name != "token" or end - start > 7):
            yield start, end


def _is_spaced_name(before: str) -> bool:
    word = before.rpartition(" ")[2]
    return word.startswith("--") or word in ("aws_secret_access_key", "aws_session_token")


def _is_bare_secret(name: str, sign: str, value: str, before: str) -> bool:
    """Unquoted values are the hard case: `password=hunter` is a secret, `password=form.pw` code."""
    if value.startswith(("/", "~/", "./", "../", "[", "{", "(", "<", "$")):
        return False
    if name.endswith(("authorization", "cookie")) and value.isalpha():
        return False  # a scheme, such as Bearer, whose value is found by itself
    if sign == " ":
        return not value.startswith("-") and not (value.isupper() and value.lower() in name)
    is_code = bool(_re(_CODE).fullmatch(value[:200])) and not _looks_random(value)
    if sign == "=":
        in_call = before.endswith(("(", ", ")) or value.endswith((",", ")")) or "(" in value
        return not (is_code and (in_call or value.lower().endswith(name)))
    if sign == ":" and name.endswith(("password", "passwd")) and value.isalnum():
        # In YAML a key starts its line; in prose or a signature a word or a type follows.
        starts_line = before.rstrip(" ")[-1:] in ("", "\n")
        return not is_code or not value.isalpha() or (starts_line and value.lower() not in _TYPES)
    return not is_code and len(value) > 5


def _looks_random(value: str) -> bool:
    head = value[:80]
    return len(head) > 15 and head.isalnum() and len(_re("[A-Z]").findall(head)) * 3 > len(head)


def _matching(pattern: str, text: str) -> _Spans:
    for found in _re(pattern).finditer(text):
        if found[1] and _is_value(found[1]):
            yield found.span(1)


def _shaped(data: bytes) -> _Spans:
    """Tokens that give themselves away by their prefix. Only long words need a look."""
    words = data.translate(_WORD_BYTES)
    end = 0
    while (start := words.find(b"w" * 20, end)) >= 0:
        end = words.find(b" ", start + 20)
        end = len(words) if end < 0 else end
        word = data[start:end]
        if word.islower() and word.translate(None, b"_-.").isalpha():
            continue
        for found in _re(_SHAPES).finditer(word.decode()):
            yield start + found.start(), start + found.end()


def _client_flags(text: str) -> _Spans:
    """Short flags that mean a password only after a certain program, as in `mysql -pSECRET`."""
    if not _re(" -(?:[pua]|-user)").search(text):
        return
    for program, flags in _CLIENT_FLAGS.items():
        if program not in text:
            continue
        for command in _re(program + r"(?:[^\n|;&\\]|\\\n?)*+&?\S*+").finditer(text):
            for flag in _re(flags + _VALUE).finditer(text, *command.span()):
                group = flag.lastindex or 0
                start, end = flag.span(group)
                if program == "curl":
                    start += flag[group].find(":") + 1 or len(flag[group])
                if _is_value(text[start:end]):
                    yield start, end


def _private_keys(lower: str) -> _Spans:
    """The body of a PEM key, also when its first or its last line was cut off."""
    done = 0
    for mark in _re(_PEM_MARK).finditer(lower):
        if mark[1] == "begin":
            body = _re(_PEM_BODY).match(lower, mark.end())
            start, end = body.span(1) if body else (0, 0)
        else:
            start = end = mark.start()
            for row in reversed(list(_re(_PEM_ROW).finditer(lower, done, end))):
                if row.end() != start or (start != end and len(row[0]) < 16):
                    break
                start = row.start()
        if end - start >= 16:
            yield start, end
        done = max(end, mark.end())
