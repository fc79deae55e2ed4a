"""Tables in text, as CSV files and database shells have them: a heading names a whole column."""

from collections.abc import Callable, Iterable, Iterator

from thrice.producers.redact.values import compiled, unescaped

_SEPARATORS = "|,\t;"
_HEADINGS = r"""[\w "|,\t;./#-]{3,600}"""
_REST = r"""(?=[ "|,\t;\r\n\\])[\w "|,\t;./#-]{0,300}+(?=[\r\n]|\\[rn])"""
_ROW = r"\r*+\n([^\r\n]*+)"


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
