"""Secrets that their name gives away, as in `DB_PASSWORD=...`."""

from functools import lru_cache

from thrice.producers.redact.values import VALUE, Spans, compiled, is_value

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
_CODE = r"[A-Za-z_*&]+\d{0,2}(?:\.[A-Za-z_]\w*)*(?:[(\[{].*|[,;:.)\]}]*)"
_TYPES = ("str", "string", "bytes", "text", "required", "password", "this", "the", "is", "must")

# How a secret's name may end, under the stem by which it is looked for.
ENDINGS = {
    "pass": ("pass", "password", "passwd", "passphrase"),
    "key": ("key", "key_base"),
    "credential": ("credential", "credentials"),
    **{stem: (stem,) for stem in ("pwd", "secret", "token", "authorization", "cookie")},
}
_ALL_ENDINGS = tuple(ending for endings in ENDINGS.values() for ending in endings)


def names_secret(key: str) -> bool:
    """Whether the value under this key of a tool's arguments is a secret."""
    return _names_secret(key[-64:])


@lru_cache(maxsize=1024)
def _names_secret(ending: str) -> bool:
    name = ending.lower()
    if not name.endswith(_ALL_ENDINGS):
        return False
    return bool(compiled(_SECRET_NAME + "$").search(name)) and not compiled(_HARMLESS_NAME).search(
        name
    )


def assigned(stem: str, text: str, lower: str) -> Spans:
    """`NAME=value`, `"name": "value"` and `--name value`, where the name says it is a secret."""
    names = compiled(
        stem + r"""(?:word|wd|phrase|s|_base)?(\\?["']?\]?[ \t]{0,40}(?::=|=>|[=:])|[ ])"""
    )
    at = 0
    while found := names.search(lower, at):
        at, sign = found.end(), found[1]
        before = lower[max(0, found.start() - 48) : found.start(1)]
        if sign == " " and not _is_spaced_name(before):
            continue
        name = before[len(before.rstrip("abcdefghijklmnopqrstuvwxyz0123456789_-.")) :]
        if not names_secret(name) or lower.startswith(("=", ":"), at):
            continue
        value = compiled(r"[ \t]{0,40}(?:[bru](?=['\"]))?" + VALUE).match(text, at)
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
        if is_value(text[start:end]) and (name != "token" or end - start > 7):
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
    is_code = bool(compiled(_CODE).fullmatch(value[:200])) and not _looks_random(value)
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
    return (
        len(head) > 15 and head.isalnum() and len(compiled("[A-Z]").findall(head)) * 3 > len(head)
    )
