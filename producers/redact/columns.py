"""Tables in text, as CSV, database shells and SQL have them: a heading names a whole column."""

from collections.abc import Callable, Iterable, Iterator

from thrice.producers.redact.values import compiled, unescaped

_SEPARATORS = "|,\t;"
_HEADINGS = r"""[\w "|,\t;./#-]{3,600}"""
_REST = r"""(?=[ "|,\t;\r\n\\])[\w "|,\t;./#-]{0,300}+(?=[\r\n]|\\[rn])"""
_ROW = r"\r*+\n([^\r\n]*+)"
_INSERT = r"insert into [^\s(]{1,200}+\s{0,9}\(([^()]{1,2000}+)\)\s{0,40}values"
_SQL_TEXT = r"'(?>(?:[^']|'')*)'"
_SQL_VALUE = rf"\s*+((?>(?:{_SQL_TEXT}|[^',()]|\((?>(?:{_SQL_TEXT}|[^'()])*)\))*))([,)])"

INSERT_SIGN = "insert into "


def signs(words: Iterable[str]) -> list[str]:
    """What a text has if one of its headings ends in one of the words."""
    return [word + end for word in words for end in "|,; \r\n"]


def cells(
    text: str, lower: str, words: Iterable[str], is_wanted: Callable[[str], object]
) -> Iterator[tuple[str, int, int]]:
    """The heading and the place of each cell in the wanted columns, whose headings have a word."""
    plain = ""
    for word in words:
        at = 0
        while word in lower and (found := compiled(word + _REST).search(lower, at)):
            at, line = found.end(), _line(text, found.start(), found.end())
            separator = next((each for each in _SEPARATORS if each in line), "")
            headings = _headings(line, separator)
            wanted = [n for n, each in enumerate(headings) if word in each.lower()]
            wanted = [n for n in wanted if is_wanted(headings[n])]
            plain = plain or (unescaped(text) if wanted else "")
            while wanted and (row := compiled(_ROW).match(plain, at)):
                places = _places(row[1], separator)
                if len(places) == len(headings):
                    for start, end, name in ((*places[n], headings[n]) for n in wanted):
                        yield name, row.start(1) + start, row.start(1) + end
                elif not row[1] or row[1].strip("-+=|: "):
                    break
                at = row.end()


def inserted(text: str, lower: str) -> Iterator[tuple[str, int, int]]:
    """The column and the place of each value in `INSERT INTO t (a, b) VALUES (1, 'x'), ...`."""
    at, plain = 0, unescaped(lower)
    while statement := compiled(_INSERT).search(plain, at):
        at, names = statement.end(), compiled(r"\w+").findall(text, *statement.span(1))
        while row := compiled(r",?\s{0,80}\(").match(plain, at):
            at = row.end()
            for name in names:
                if not (value := compiled(_SQL_VALUE).match(plain, at, at + 8000)):
                    break
                at, quote = value.end(), value[1].startswith("'")
                if quote or value[1].isdigit():
                    yield (
                        name,
                        value.start(1) + quote,
                        value.start(1) + len(value[1].rstrip()) - quote,
                    )
                if value[2] == ")":
                    break


def _line(text: str, inside: int, end: int) -> str:
    line = text[max(0, inside - 300) : end].rpartition("\n")[2].rpartition("\\n")[2]
    number, tab, rest = line.partition("\t")
    return rest if tab and number.strip().isdigit() else line


def _headings(line: str, separator: str) -> list[str]:
    """Empty if the line is more like prose or code."""
    if not separator or not compiled(_HEADINGS).fullmatch(line):
        return []
    headings = [each.strip(' "') for each in line.split(separator)]
    is_code = separator in ",;" and (line[0] in " \t" or not all(headings))
    return [] if is_code or any(each.count(" ") > 2 for each in headings) else headings


def _places(row: str, separator: str) -> list[tuple[int, int]]:
    places, at = [], 0
    cell = compiled(rf'(?: *+"[^"]*+")?[^{separator}]*+')
    while at <= len(row) and (found := cell.match(row, at)):
        start = at + len(found[0]) - len(found[0].lstrip(' "'))
        places.append((start, start + len(found[0].strip(' "'))))
        at = found.end() + 1
    return places
