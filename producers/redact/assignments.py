"""A secret that follows its name, as in `DB_PASSWORD=...` or "the password is ..."."""

import re

from thrice.producers.redact import blocks, names
from thrice.producers.redact.randomness import is_like_password, is_random
from thrice.producers.redact.values import QUOTE, VALUE, Spans, compiled, is_value, value_span

_LONGEST = 1000
"""Of a value, no more is read until it is known to be a secret."""
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-."
_AFTER_STEM = (
    rf"[\w.-]{{0,32}}+({QUOTE}[\]*`]{{0,2}}[ \t]{{0,40}}+"
    r"""(?::=|=>|\?=|\[none\]:|\|\||\?\?|[=:>|]|[,(](?= ?\\?["']))|[ \t](?![^\w"'`\\ \t]))"""
)
# What may stand before the value: a type, Markdown, a string's prefix or a wrapper.
_LEAD = (
    r"(?:\*\*)?[ \t]{0,40}(?:\\\r?\n[ \t]{0,40})?"
    r"""(?:&?[A-Za-z][\w\[\] |]{1,24}? = (?=\\?["']))?"""
    r"""(?:[bru@](?=['"])|`|""(?="\w)|Secret\w{0,6}\((?=["']))?"""
)
_COLUMN = r"(?:[ \t]{0,40}[A-Za-z]{1,15}(?:\t|  )){0,2}"
_LINK = r"(?:[ \t]{0,40}(?:is|was|to|as|now|set|provided|given|used|value|for \S{1,60})\b:?){0,3}"
_ONE_WORD = rf"(?:\*\*)?[ \t]{{0,40}}(?:`|{QUOTE})([^\s\"'`\\,;<>|)]{{6,200}})"
_ATTRIBUTES = r" [\w:]{1,40}=[^<>]{1,400}+>"
_CODE = r"[A-Za-z_*&]+\d{0,2}(?:\.[A-Za-z_]\w*)*(?:[(\[{<].*|[,;:.)\]}]*)"
_TYPES = ("str", "string", "bytes", "text", "password")
# What follows a secret's name in an error message or a sentence, where a value could stand.
_PROSE = frozenset(
    """a an and are as at but by can cannot does for from has if in instead is must not of on only
    or rather should so than that the then this to too was when which will with without
    argument field flag option parameter authentication blank denied empty expired failed incorrect
    invalid missing required unauthorized unknown unset wrong""".split()  # noqa: SIM905
)
_TEST_NAME = r"(?i)test|spec|^(?:example|fuzz|bench|\W)|[/_.]"
_SETTERS = ("\nenv ", "setx ", "setenv ", "config set ", "configure set ", "set -x ", "set -gx ")
_DIRECTIVES = ("requirepass", "masterauth")
_OF_VARIABLES = ("=", ":", '":', '\\":', "':")  # with spaces around "=", it is code
_PASSWORDS = ("password", "passwd", "passphrase", "mnemonic")


def assigned(stem: str, text: str, lower: str) -> Spans:
    at = 0
    while found := compiled(stem + _AFTER_STEM).search(lower, at):
        at = found.end()
        before = lower[max(0, found.start() - 48) : found.start(1)]
        lead = before.rstrip(_NAME_CHARACTERS)
        if lead.endswith("\\") and before[len(lead)] in "nrt":
            lead = lead[:-1] + "\n\n"
        name = text[found.start(1) - len(before) + len(lead) : found.start(1)]
        if name == "PASS" and found[1] == ":" and _is_test_verdict(text, at):
            continue
        if name.startswith("-D"):
            name = name[2:]
        if not (names.grade(name) or names.is_secret_variable(name)):
            continue
        if lower.startswith(("=", ":"), at):
            continue
        for start, end in _values(name, lead, found, text):
            at = max(at, end)
            yield start, end


def _is_test_verdict(text: str, at: int) -> bool:
    """Whether a test's name follows, as in `--- PASS: TestCart`."""
    word = compiled(_ONE_WORD).match(text, at)
    return not word or not is_like_password(word[1]) or bool(compiled(_TEST_NAME).search(word[1]))


def _values(name: str, lead: str, found: re.Match[str], text: str) -> Spans:
    at, sign = found.end(), found[1]
    grade = names.grade(name)
    if lead.endswith(("<", ":")) and (tag := compiled(_ATTRIBUTES).match(text, at - 1)):
        yield from _in_element(name, lead, text, tag.end())
    elif sign[-1] == ">" and not sign.endswith("=>"):
        yield from _in_element(name, lead, text, at)
    elif sign[-1] in ",(":
        yield from _in_call(name, sign, text, at)
    elif sign.endswith(("||", "??")):
        yield from _in_call(name, '"', text, at)
    elif (
        sign[-1] == "|"
        or sign.endswith("]:")
        or (sign.isspace() and not _takes_next_word(name, lead))
    ):
        yield from _in_prose(name, text, at)
    elif not sign.isspace() and (nested := list(blocks.under(name, text, at))):
        yield from nested
    elif grade == names.ALWAYS or (sign in _OF_VARIABLES and names.is_secret_variable(name)):
        yield from _assigned(name, lead, sign, text, at)
    elif word := compiled(_ONE_WORD).match(text, at):
        value = word[1].partition("&")[0]
        if names.is_secret(grade, value) and names.holds_secret(name, value):
            yield _whole_word(word)


def _assigned(name: str, lead: str, sign: str, text: str, at: int) -> Spans:
    if not (value := compiled(_LEAD + VALUE).match(text, at, at + _LONGEST)):
        return
    start, end = value_span(value)
    if value[3] is not None:
        how = sign[-1] if start == at or sign[-1] == ":" else "spaced ="
        how = " " if sign.isspace() else how
        rest = compiled(r"[^\r\n\\\"]{0,200}").match(text, value.end())
        tail = rest[0] if rest else ""
        is_line = lead.rstrip(" \t-")[-1:] in ("", "\n") and not tail.partition(" #")[0].strip()
        if not _is_bare_secret(name.lower(), how, value[3], lead, is_line):
            return
        if how == ":" and name.lower().endswith(_PASSWORDS) and _is_phrase(lead, tail):
            end = value.end() + len(tail.rstrip())
    elif text.startswith("\n", end) or text.startswith((")", ",", " ", ";"), start):
        return  # the quote closed a prompt, as in input("Password: ")
    if name.lower().endswith("_authorization") and text[start:end].isalpha():
        return  # a level, not a header
    if value[3] and value[3].startswith("{"):
        start += 1
    if is_value(text[start:end]) and (name.lower() != "token" or _is_token(text[start:end])):
        whole = value.end() >= at + _LONGEST - 8 and compiled(_LEAD + VALUE).match(text, at)
        yield value_span(whole) if whole else (start, end)


def _is_token(value: str) -> bool:
    """Parsers speak of tokens too."""
    return len(value) > 7 and not value.startswith("http")


def _in_element(name: str, lead: str, text: str, at: int) -> Spans:
    content = compiled(r"\s{0,80}(?:<!\[CDATA\[([^\]]{1,4000}+)|([^<]{1,4000}+)</)").match(text, at)
    if content and compiled(r"""<(?:\w+:)?$|=\\*["']$""").search(lead):
        start = content.start(content.lastindex or 0)
        if names.holds_secret(name, value := (content[1] or content[2]).rstrip()):
            yield start, start + len(value)


def _in_call(name: str, sign: str, text: str, at: int) -> Spans:
    """`getenv("API_KEY", "...")` and `setPassword("...")`, but no list of names."""
    if sign[0] not in "\\\"'" and not (
        sign == "(" and name.rpartition(".")[2].startswith(("set", "with"))
    ):
        return
    value = compiled(r""" ?\\?["']([^"'\\\n]{1,500}+)\\?["'](\s?\))?""").match(text, at)
    if not value or (names.grade(value[1]) == names.ALWAYS and not is_like_password(value[1])):
        return
    is_default = value[2] and (name.isupper() or sign == "(") and not value[1].isupper()
    if (is_default or is_like_password(value[1])) and names.holds_secret(name, value[1]):
        yield value.span(1)


def _in_prose(name: str, text: str, at: int) -> Spans:
    """In a sentence or a table, only its looks tell a value from the next word."""
    if word := compiled(_COLUMN + _LINK + _ONE_WORD).match(text, at):
        value = word[1].rstrip(".:")
        is_password = name.lower().endswith(_PASSWORDS) or names.is_secret_variable(name)
        is_password |= name.isupper() and "_" in name and names.names_secret(name)
        fits = is_like_password(value) and "=" not in value if is_password else is_random(value)
        if fits and names.holds_secret(name, value):
            start, end = _whole_word(word)
            yield start, end - (text[end - 1] in ".:")


def _whole_word(word: re.Match[str]) -> tuple[int, int]:
    start = word.start(1)
    whole = compiled(r"(?>(?:[^\s\"'`\\,;<>|)&]|&(?![\w-]{1,40}=))*)").match(word.string, start)
    return start, whole.end() if whole else word.end()


def _takes_next_word(name: str, lead: str) -> bool:
    """A flag, or a setting that a command or a file gives without "="."""
    if name.startswith("-"):
        return name.startswith("--") or name.endswith(("pass", "assword"))
    is_setting = "_" in name or "." in name or name != name.lower()
    return name.startswith("aws_") or name in _DIRECTIVES or (is_setting and _is_set(lead))


def _is_set(lead: str) -> bool:
    ends = (*_SETTERS, "config ", "--global ", "/:")  # npm names a registry first
    return lead.lstrip('" ') == "env " or lead.endswith((*ends, "\tenv "))


def _is_phrase(lead: str, tail: str) -> bool:
    return lead.rstrip(" ")[-1:] in ("", "\n") and bool(compiled(r"(?: \w+)+").fullmatch(tail))


def _is_bare_secret(name: str, sign: str, value: str, before: str, is_line: bool) -> bool:
    """Unquoted values are the hard case: `password=hunter` is a secret, `password=form.pw` code."""
    if sign == "=" and value.startswith("{") and before.endswith(";"):
        return True  # as ODBC quotes it
    if value.startswith(("[", "{", "(", "<", "$")) or names.is_path(value):
        return False
    if sign != "=" and value.lower().rstrip(".,") in _PROSE:
        return False
    if name.endswith(("authorization", "cookie")) and value.isalpha():
        return False  # a scheme, such as Bearer, whose value is found by itself
    if sign == " ":
        return not value.startswith("-") and not (value.isupper() and value.lower() in name)
    is_code = bool(compiled(_CODE).fullmatch(value[:200])) and not is_random(value)
    if sign == "=":
        in_call = before.endswith(("(", ", ")) or value.endswith((",", ")", "[")) or "(" in value
        return not (is_code and (in_call or value.lower().endswith(name)))
    if sign == ":" and name.endswith(_PASSWORDS) and value.isalnum():
        # In YAML a key starts its line; in prose or a signature a word or a type follows.
        starts_line = before.rstrip(" ")[-1:] in ("", "\n")
        return not is_code or not value.isalpha() or (starts_line and value.lower() not in _TYPES)
    if is_code and is_line and value.isalnum() and len(value) > 6:
        # A line of a settings file, unless the value reads as a variable or a type.
        is_word = value.islower() and value not in _TYPES and value not in name.replace("_", "")
        return not value.isalpha() or (is_word and name != "token")
    return not is_code and len(value) > 5
