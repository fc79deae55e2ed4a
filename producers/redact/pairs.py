"""A secret whose name is data too, as in `{"name": "DB_PASSWORD", "value": "..."}`.

JSON, YAML, XML, HCL and command lines all write such records, with the fields in any order.
"""

from thrice.producers.redact import blocks, names
from thrice.producers.redact.values import QUOTE, VALUE, Spans, compiled, unescaped, value_span

SIGNS = (
    *(word + end for word in ("value", "default") for end in (":", " :", "  ", ">")),
    *("--value ", "<string>"),
)

_REACH = 600
_SIGN = rf"{QUOTE}[ \t]{{0,40}}(?:=>|[:=>])[ \t]{{0,40}}"
_OPENS_VALUE = rf"(?:{_SIGN}|(?<=--value) )"
_COULD_BE_SECRET = r"""(?=[|>]|(?!none|true|false)[^\s(\[{]{4}|\\*["']\w{1,4} )"""
_NAME_FIELD = (
    rf"(?:(?:name|key|id|selector|field|label|path){_SIGN}|--(?:name|key|secret-id) |-n |variable )"
    rf"{QUOTE}([#\w./: -]{{1,200}}?)(?=\\*[\"'<,]|\s*(?:[\r\n}}]|$)| -|\s\w+=)"
)
_BOUNDARY = (
    rf"[{{}};]|\n\s{{0,80}}- |\n\r*+\n|/>|&&|</?(?:property|entry)|(?:value|<string){_OPENS_VALUE}"
)
_PARENT = rf"([\w./-]{{1,80}}+){QUOTE}[ \t]{{0,9}}[:=]?[ \t]{{0,9}}\{{?\s*+$"
# What declares a value secret, whatever its name.
_DECLARED = (
    rf"securestring|type={QUOTE}password"
    rf"|(?:noecho|sensitive|secret|secured|masked){_SIGN}{QUOTE}true"
)
_NEAR = (*names.STEMS, "securestring", "noecho", "sensitive")
_VAULTS = ("vault.azure.net/secrets/", "keyvault secret set")


def in_records(text: str, lower: str) -> Spans:
    for word in ("value", "default", "<string"):
        yield from _in_fields(word, text, lower)


def _in_fields(word: str, text: str, lower: str) -> Spans:
    at, plain = 0, ""
    while field := compiled(word + _OPENS_VALUE + _COULD_BE_SECRET).search(lower, at):
        at = field.end()
        first = max(0, field.start() - _REACH)
        if not _has_sign(lower[first : at + _REACH // 3]):
            continue
        if not (value := compiled(VALUE).match(text, at, at + 8000)):
            continue
        plain = plain or unescaped(lower)
        start, end = value_span(value)
        if field[0].endswith(">") and "=>" not in field[0]:
            end = max(plain.find("<", start, start + 8000), start)
        elif value[3] and "," in value[3] and field[0].endswith("="):
            end = start + value[3].index(",")
        at = max(at, end)
        found = _names(text, plain, first, field.start(), end)
        if value[3] and value[3][0] in "|>":
            for name in found:
                yield from blocks.under(name, text, field.end())
        elif value[3] and (value[3][0] in "{[(" or "(" in value[3] or names.is_path(value[3])):
            continue
        elif any(names.holds_secret(name, text[start:end]) for name in found):
            yield start, end


def _has_sign(near: str) -> bool:
    return any(sign in near for sign in _NEAR)


def _names(text: str, plain: str, first: int, start: int, end: int) -> list[str]:
    """The names that the record around a value gives it."""
    opens, last = first, min(len(plain), end + _REACH)
    for boundary in compiled(_BOUNDARY).finditer(plain, first, start):
        opens = boundary.end()
    closing = compiled(_BOUNDARY).search(plain, end, last)
    opens, closes, parent = _in_yaml(plain, opens, start, closing.start() if closing else last)
    is_in_vault = any(vault in plain[max(0, start - 2 * _REACH) : start] for vault in _VAULTS)
    if is_in_vault or compiled(_DECLARED).search(plain, opens, closes):
        return ["secret"]
    field = compiled(_NAME_FIELD)
    found = [*field.finditer(plain, opens, start)][-3:] or [*field.finditer(plain, end, closes)][:2]
    if not found and (key := compiled(_PARENT).search(plain, max(first, parent - 100), parent)):
        found = [key]
    return [text[slice(*each.span(1))] for each in found]


def _in_yaml(plain: str, opens: int, start: int, closes: int) -> tuple[int, int, int]:
    """Indentation narrows the record. The third place is where the key above it ends."""
    line = plain.rfind("\n", opens, start)
    head = plain[line + 1 : start]
    if line < 0 or plain[opens - 1 : opens] == "{" or not (depth := len(head) - len(head.lstrip())):
        return opens, closes, opens
    parent = opens
    for found in compiled(r"\n( *+)[^\r\n]++").finditer("\n" + plain[opens:closes]):
        if len(found[1]) < depth and not (found.start() == 0 and plain[opens - 2 : opens] == "- "):
            if opens + found.start() > start:
                return parent, opens + found.start(), parent
            if found[0].rstrip().endswith(":"):
                parent = opens + found.end() - 1
    return parent, closes, parent
