"""A shell line as its simple commands, in the order in which they run, by tree-sitter's grammar."""

import re
import threading
from functools import lru_cache

import tree_sitter_bash
from msgspec import Struct
from tree_sitter import Language, Node, Parser

MAX_COMMANDS = 24
MAX_WORDS = 40
_MAX_DEPTH = 60
_OPERATORS = frozenset({"&&", "||", "|", "|&", ";", "&"})
_WHOLE = frozenset({"test_command", "declaration_command", "unset_command"})
_NOT_RUN = frozenset({"function_definition", "comment", "heredoc_body"})
# The grammar takes quadratic time over pipes and arrays, so a line ends at its 300th.
_AFFORDABLE = re.compile(
    r"(?>(?:[^|=]++|=(?!\())*)(?>(?:(?:\||=\()(?>(?:[^|=]++|=(?!\())*)){0,300})"
)
_MANY = 300
_SPECIAL = re.compile(r"""['"\\;<>()#\n`!{]|&(?<!&&)(?!&)""")
_JOINT = re.compile(r"(&&|\|\|?)")
_NEEDS_GRAMMAR = re.compile(r"""['"`\\(<>{]""")


class Simple(Struct, gc=False):
    words: list[str]
    """As typed, with any variables that are set before the program."""
    target: str = ""
    """The file to which its standard output goes."""
    body: str = ""
    """Its here-document."""
    operator: str = ";"
    """What joins it to the next command."""


def simple_commands(line: str) -> list[Simple]:
    if not _SPECIAL.search(plain := line.replace(" 2>&1", "")):
        return _split(plain)
    if line.count("|") + line.count("=(") > _MANY and (start := _AFFORDABLE.match(line)):
        line = start[0]
    source = line.encode(errors="replace")
    found: list[Simple] = []
    _walk(_parser(threading.get_ident()).parse(source).root_node, source, found, 0)
    return found


def _split(line: str) -> list[Simple]:
    """Split a line of bare words at `&&` and `|`, which is five times faster than parsing it."""
    pieces = _JOINT.split(line, MAX_COMMANDS)[: 2 * MAX_COMMANDS - 1]
    joined = zip(pieces[::2], [*pieces[1::2], ";"], strict=True)
    return [
        Simple(words[:MAX_WORDS], operator=by) for text, by in joined if (words := text.split())
    ]


@lru_cache(maxsize=32)
def _parser(thread: int) -> Parser:
    """One parser for each thread, since a parser cannot be shared."""
    return Parser(Language(tree_sitter_bash.language()))


def _walk(node: Node, source: bytes, found: list[Simple], depth: int) -> None:
    for child in node.children:
        kind = child.type
        if kind in _OPERATORS:
            if found:
                found[-1].operator = kind[0] if kind == "|&" else kind
        elif len(found) == MAX_COMMANDS:
            return
        elif kind == "command":
            _command(child, source, found)
        elif kind == "file_redirect":
            _redirect(child, source, found)
        elif kind == "heredoc_redirect":
            if found:
                bodies = (each for each in child.children if each.type == "heredoc_body")
                found[-1].body = "".join(_text(body, source) for body in bodies).removesuffix("\n")
            _walk(child, source, found, depth + 1)
        elif kind in _WHOLE:
            found.append(Simple(_text(child, source).split()[:MAX_WORDS]))
        elif kind not in _NOT_RUN and child.child_count and depth < _MAX_DEPTH:
            _walk(child, source, found, depth + 1)


def _command(node: Node, source: bytes, found: list[Simple]) -> None:
    text = _text(node, source)
    if _NEEDS_GRAMMAR.search(text):
        parts = (part for part in node.children[:MAX_WORDS] if not part.type.endswith("redirect"))
        words = [word for part in parts if (word := _text(part, source))]
    else:  # making a Python object of each word's node is slow
        words = text.split()[:MAX_WORDS]
    if words:
        found.append(Simple(words))


def _redirect(node: Node, source: bytes, found: list[Simple]) -> None:
    """Attach a redirection to the last command.

    The grammar attaches it to a whole list, and takes the words after it for more targets.
    """
    if not found:
        return
    parts = [_text(part, source) for part in node.children]
    command, start = found[-1], 1 if parts[0].isdigit() else 0
    sign, *rest = parts[start:]
    if rest and sign in (">", ">>") and parts[0] != "2" and rest[0] != "/dev/null":
        command.target = rest[0]
    if "|" in rest:  # the grammar knows no pipe after a here-document's redirection
        command.operator = "|"
        if after := [word for word in rest[rest.index("|") + 1 :] if word]:
            found.append(Simple(after[:MAX_WORDS]))
    else:
        command.words += filter(None, rest[1 : MAX_WORDS - len(command.words)])


def _text(node: Node, source: bytes) -> str:
    return source[node.start_byte : node.end_byte].decode(errors="replace")
