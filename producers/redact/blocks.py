"""Secrets in the block or the list that a name opens, and the data of a Kubernetes Secret."""

from collections.abc import Iterator
from itertools import islice

from thrice.producers.redact import names
from thrice.producers.redact.values import QUOTE, Spans, compiled, is_value, unescaped

SECRET_SIGNS = ("opaque", *(f":{' ' * gap}secret" for gap in range(6)))

_REACH = 8000
_ENTRIES = 100
_LONGEST_KEY_LINE = 400
_BREAK = r"(?:\r?\n|(?:\\r)?\\n)"
_OPENING = (
    rf"[ \t]{{0,9}}(?:(?P<scalar>(?:![\w!]+ )?[|>][+\d-]{{0,2}})?[ \t]{{0,9}}(?={_BREAK})"
    r"""|(?P<list>[\[(])(?=\s{0,80}\\?["'])|(?P<map>\{)|(?P<long>\"{3}|'{3}|<<-?[A-Z]+\b))"""
)
# A line, after the sign that a diff may have put before it.
_LINE = r"\n\+?( *+)([^\r\n]*+)"
_STRING = r"""(\\{0,7}+["'])((?>(?:(?!\1)(?:\\[^\n]|[^\n]))*))\1(\s{0,9}:)?|[\[\]{}()]"""
_DATA = rf"(?:(?<![\w-])|(?<=string))data{QUOTE} ?:"
_KIND = rf"(?<![\w-])kind{QUOTE} ?: ?{QUOTE}(\w++)"
_OPAQUE = rf"type{QUOTE} ?: ?{QUOTE}opaque"
_COLLECTIONS = ("secrets", "passwords", "credentials", "creds")


def under(name: str, text: str, at: int) -> Spans:
    """The secrets in what begins at `at`, after a secret's name and its ":" or "="."""
    if not (opening := compiled(_OPENING).match(text, at)):
        return
    key_end, at, grade = at, opening.end(), names.grade(name)
    is_collection = name.lower().endswith(_COLLECTIONS)
    if opening["long"]:
        closing = opening["long"].lstrip("<-")
        end = text.find(closing, at, at + _REACH)
        if grade == names.ALWAYS and end > 0 and text.startswith(("\n", "\r"), at):
            yield from _trimmed(text, at, end)
    elif opening["scalar"]:
        lines = _lines(text, at, _indent(text, key_end))
        start, end = next(lines, (at, at))
        is_text = text.startswith(("-----", "{"), start)  # read by itself
        if not is_text and names.holds_secret(name, text[start:end]):
            yield start, max((last for _, last in lines), default=end)
    elif opening["list"] or (opening["map"] and is_collection):
        strings = list(_strings(text, at))
        if name.lower().endswith("auth") and len(strings) == 2 and opening["list"]:
            yield from (span for span in strings[1:] if is_value(text[slice(*span)]))
        else:
            yield from (span for span in strings if _is_likely(grade, text[slice(*span)]))
    elif not opening["map"]:
        entries = list(islice(_entries(text, at, _indent(text, key_end)), _ENTRIES))
        for key, start, end in entries:
            is_item = len(entries) == 1 or text.endswith("- ", 0, start - (text[start - 1] != " "))
            if (is_collection if key else is_item) and _is_likely(grade, text[start:end]):
                yield start, end


def in_secret_data(text: str, lower: str) -> Spans:
    """Every value under `data` or `stringData`, in YAML or JSON."""
    if "kind" not in lower and "opaque" not in lower:
        return
    plain, at = unescaped(lower), 0
    while found := compiled(_DATA).search(plain, at):
        at = found.end()
        brace = compiled(r"\s{0,9}\{").match(plain, at)
        if not _is_in_secret(plain, found.start(), at):
            continue
        if brace:
            spans = list(_strings(text, brace.end()))
        else:
            spans = [(start, end) for _, start, end in _entries(text, at, _indent(text, at))]
        at = max([at, *(end for _, end in spans)])
        yield from (span for span in spans if is_value(text[slice(*span)]))


def _is_likely(grade: int, value: str) -> bool:
    """Lists and maps under such a name often hold only the names of secrets."""
    return names.is_secret(min(grade, names.IF_LIKE_PASSWORD), value)


def _is_in_secret(lower: str, start: int, end: int) -> bool:
    """`kind` and `type` may come before or after the data, between two `apiVersion`s."""
    before, after = lower[max(0, start - _REACH // 4) : start], lower[end : end + 2 * _REACH]
    for boundary in ("\n---", "apiversion"):
        before = before.rpartition(boundary)[2]
    after = after.partition("\n---")[0]
    kinds = compiled(_KIND).findall(before)[:1]
    if not kinds and "kind" in after and (found := compiled(_KIND).search(after)):
        kinds = [found[1]]
    return kinds == ["secret"] or bool(
        not kinds and compiled(_OPAQUE).search(before + after[:2000])
    )


def _indent(text: str, at: int) -> int:
    """Of the key that ends at `at`."""
    before = unescaped("\n" + text[max(0, at - _LONGEST_KEY_LINE) : at])
    line = compiled(_LINE).match(before, before.rfind("\n"))
    return len(line[1]) + 2 * line[2].startswith("- ") if line else 0


def _lines(text: str, at: int, indent: int) -> Spans:
    """The lines that belong to a key with this indent, each without its own."""
    line = compiled(_LINE)
    size = 256
    done = 0
    while True:
        window = unescaped(text[at : at + size])
        is_whole = at + size >= len(text)
        for found in line.finditer(window, done):
            if found.end() >= len(window) - 16 and not is_whole:
                break
            is_item = len(found[1]) == indent and found[2].startswith("- ")
            if found[2] and len(found[1]) <= indent and not is_item:
                return
            done = found.end()
            if found[2].strip():
                yield at + found.start(2), at + found.start(2) + len(found[2].rstrip())
        if is_whole:
            return
        size *= 4


def _entries(text: str, at: int, indent: int) -> Iterator[tuple[str, int, int]]:
    """The key, if there is one, and the value of each line."""
    for start, end in _lines(text, at, indent):
        head = compiled(r"""(?:- +)?(?:["']?([\w./-]{1,200}+)["']?:(?: +|$))?\\?["']?""")
        found = head.match(text, start, end)
        if found and (value := text[found.end() : end].rstrip("\\\"', ")):
            yield found[1] or "", found.end(), found.end() + len(value)


def _strings(text: str, at: int) -> Spans:
    """The strings, but for keys, up to the next bracket."""
    for found in compiled(_STRING).finditer(text, at, at + _REACH * 2):
        if not found[1]:
            return
        if not found[3]:
            yield found.span(2)


def _trimmed(text: str, start: int, end: int) -> Spans:
    body = text[start:end]
    if is_value(body.strip()) and "-----" not in body:
        yield end - len(body.lstrip()), start + len(body.rstrip())
