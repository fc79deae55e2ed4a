"""No regular expression in the source blows up on long input.

Each is fed long repeats of its own pieces, which is where backtracking goes wrong. The limits are
in CPU time and are far above what is needed, so they measure growth and not speed.
"""

import ast
import importlib
import random
import re
import signal
from contextlib import contextmanager
from pathlib import Path
from re import _parser

import pytest

from tests.pipeline.learner import Team, sh
from thrice.pipeline.detection.catalog import known_errors
from thrice.pipeline.detection.corrections import cues
from thrice.producers.events import MAX_TEXT

ROOT = Path(__file__).parents[1]
SOURCES = [
    path for top in ("producers", "pipeline", "workers") for path in ROOT.glob(f"{top}/**/*.py")
]
LENGTH = 1000
ATTACKS = 30


class TooSlow(BaseException):
    pass


@contextmanager
def within(seconds):
    def stop(*_):
        raise TooSlow

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def patterns_in(value, depth=0):
    if isinstance(value, re.Pattern):
        yield value
    elif depth < 4 and isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from patterns_in(item, depth + 1)


def expressions():
    """Those in tables, in modules' globals, and given to `re` or `compiled` on the spot."""
    for known in known_errors().values():
        yield from map(re.compile, (*known.patterns, *known.patterns_beside.values()))
    yield from patterns_in(cues._forms())
    for path in (path for path in SOURCES if path.stem != "__main__"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        names = vars(
            importlib.import_module(".".join(("thrice", *parts)).removesuffix(".__init__"))
        )
        yield from patterns_in({k: v for k, v in names.items() if not k.startswith("__")})
        for call in ast.walk(ast.parse(path.read_text())):
            if isinstance(call, ast.Call) and call.args:
                function = ast.unparse(call.func)
                if function == "compiled" or (function[:3] == "re." and function != "re.escape"):
                    given = call.args[0]
                    text = getattr(given, "value", None) or names.get(getattr(given, "id", ""))
                    if isinstance(text, str | bytes) and "VERBOSE" not in ast.unparse(call):
                        yield re.compile(text)


def sample(tree, chance):
    """The pieces of a text that more or less matches."""
    for operation, argument in tree:
        match str(operation):
            case "LITERAL":
                yield chr(argument)
            case "ANY" | "NOT_LITERAL":
                yield chance.choice("a ")
            case "IN":
                yield from (
                    sample([chance.choice(argument)], chance)
                    if str(argument[0][0]) != "NEGATE"
                    else chance.choice("a ")
                )
            case "RANGE":
                yield chr(argument[0])
            case "CATEGORY":
                yield {"CATEGORY_SPACE": " ", "CATEGORY_DIGIT": "1"}.get(str(argument), "a")
            case "BRANCH":
                yield from sample(chance.choice(argument[1]), chance)
            case "SUBPATTERN" | "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                yield from sample(argument[-1], chance)
            case "ATOMIC_GROUP":
                yield from sample(argument, chance)


def attacks(pattern):
    """The start of a match, some part of it over and over, and an end that spoils it."""
    chance, tree = random.Random(0), _parser.parse(pattern.pattern, pattern.flags)
    texts = set()
    for _ in range(ATTACKS):
        text = "".join(sample(tree, chance)) or "a"
        start = chance.randrange(len(text))
        pump = text[start : start + chance.choice((1, 1, 2, 3, len(text)))]
        texts.add(text[:start] + pump * (LENGTH // len(pump)) + "\0")
    return [text.encode() if isinstance(pattern.pattern, bytes) else text for text in sorted(texts)]


def blows_up(pattern):
    for text in attacks(pattern):
        try:
            with within(0.5):
                pattern.search(text)
        except TooSlow:
            return True
    return False


@pytest.mark.parametrize("text", [r"(\w+\s?)+$", r"^(a|aa)+b", r"error:\s*.*\s*.*done"])
def test_the_check_finds_what_it_looks_for(text):
    assert blows_up(re.compile(text))


def test_none_is_worse_than_quadratic():
    found = set(expressions())
    assert len(found) > 100
    assert [pattern.pattern for pattern in found if blows_up(pattern)] == []


def test_the_longest_event_is_quick_whatever_it_repeats():
    """Some are quadratic in a search, so what they are given must have been cut short."""
    for pump in (*" \na1'`(<\\|가", "a ", "a.", "a/", "a-", "a:", "a=", "A_", '"a', "no "):
        text = "Error: " + pump * ((MAX_TEXT - 8) // len(pump)) + "!"
        said = {"kind": "message", "role": "user", "text": "No, always use " + text[15:]}
        report = {"kind": "failure", "type": "ERROR", "cause": text, "lesson": text}
        try:
            with within(2):
                Team().run(sh(text, text, 1), sh(text[7:]), said, report)
        except TooSlow:
            pytest.fail(f"a text that repeats {pump!r} took too long")


def test_no_group_is_possessive():
    """Python before 3.11.5 matches `(?:...)*+` wrongly. The atomic form `(?>(?:...)*)` is safe."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    files = [*SOURCES, *ROOT.glob("pipeline/**/*.toml")]
    assert [str(path) for path in files if possessive.search(path.read_text())] == []
