"""Recognises failing tests, compiler errors and bugs in a failed step's output."""

import re

_SUMMARY = 2000
_RED = re.compile(
    r"\n(?:FAILED[ (]|--- FAIL|FAIL[:\s]|(?:test r|R)esult: FAIL|not ok \d|  \d+ failing|Failures:"
    r"|(?:\[\w+\] )?Tests run: (?!\d+, Failures: 0, Errors: 0)"
    r"|[ =]{0,60}+(?i:tests?(?: [a-z]{1,12})?)?:? {0,9}"
    r"(?:\d+ \w+, ){0,3}[1-9]\d* (?:failed|fail\n|exceptions|errors? in)"
    r"|\d+ (?:examples|runs|tests)\b(?! passed|, (?:\d+ assertions, )?0 failures)"
    r"|Failed! |[#ℹ] fail [1-9]\d*\n"
    r"|\W{0,4}(?i:(?:some |the following |[1-9]\d* (?:of \d+ )?)?tests? failed))"
)
_COUNTS_FAILURES = re.compile(
    r"(?i)\b[1-9]\d{0,6} (?:tests? )?fail|\bfail(?:ed|ures)[:=] {0,9}[1-9]"
)
_ASSERTED = ("AssertionError", "\nE       assert", "assertion `left", "Expected:", "(failures=")
_NEVER_RAN = (
    "Failed to import test", "during collection", "failed to run", "loading conftest",
    "[setup failed]",
)  # fmt: skip
_FAILED_ASSERTION = re.compile(r"^AssertionError|: Assertion .{1,200} failed|^Assertion failed")
_LINTED = re.compile(
    r"\n(?:Found [1-9]\d* (?:error|diagnostic)|\d+ issues:|✖ \d+ problems? \([1-9]"
    r"|Would reformat|Diff in "
    r"|\d+ files? inspected, [1-9]|error: could not compile"
    r"|.{0,9}Code style issues|Failed to compile"
    r"|In \S{1,200} line \d+:\n|- hook id: )"
)
_SOURCE = r"\.[A-Za-z]{1,6}"
# What a compiler or a linter says about a place in the source.
_FINDING = re.compile(
    rf"\n {{0,4}}(?:\[ERROR\] |vet: |e: |\[)?(?=[\w./@:\\-]{{1,200}}?{_SOURCE}"
    r"(?::\d+:\d+(?!\d*\)?\n)|:\d+: error|:\d+\] -|:\[\d+,|\(\d+,\d+\):))([^\n]{1,400})"
)
_PLACE = re.compile(rf"[^\s:(]{{1,200}}{_SOURCE}[:(\[][\d:,\[\]()]++(?: -)? ")
# What a program raises when its own logic is wrong.
_BUG = re.compile(
    r"(?:java\.lang\.)?(?:(?:Name|Attribute|Type|Index|Key|ZeroDivision|Recursion|UnboundLocal"
    r"|NotImplemented|Reference|Range|NoMethod|Overflow|Argument)Error|StopIteration"
    r"|(?:NullPointer|ClassCast|\w*IndexOutOfBounds)Exception)\b(?!: module ')"
    r"|panic: runtime error|thread '.{0,200}panicked|ImportError: .{0,200}circular import"
    r"|(?:Error: )?Cannot find module '\.|[\w.]{0,60}(?:IntegrityError|Warning)\b"
    r"|.{0,80}Segmentation fault"
)
_FAULT = re.compile(r"(?i)error|exception|fail|assert|expect|panic|not ok|\w: \w")
_SETUP = re.compile(
    r"(?i)config|plugin|install|version|usage|command|lock ?file|requires|\brun |not found"
)
_NO_TESTS = re.compile(
    r"(?i)\bno tests? (?:ran|to run|matche[sd]|(?:files? |were |suites? )?(?:found|executed|run))"
    r"|no (?:projects|packages) (?:matched|to test)|\[no test files\]"
    r"|\b(?:ran|running|executed|collected) 0 (?:tests?|items)|\btests run: 0\b"
    r"|(?<![\w,] )(?<![\d.])0 (?:tests|examples|passing|runs)\b|[#ℹ] tests 0\b"
)
_NO_TESTS_CUES = (
    "no test",
    "s matched",
    "s to test",
    " 0 test",
    "\n0 ",
    "0 items",
    "run: 0",
    "tests 0",
    " 0 pass",
)
_ECHOED = re.compile(r"(?m)^(?:\[[\w:-]{1,30}\] )?[$>] ([a-z.][^\n@]{1,80}+)$")
_SOME_TESTS = re.compile(
    r"(?i)\b[1-9]\d{0,9} (?:pass|tests?\b(?! files? match)|examples?\b)"
    r"|\b(?:passed:|run:|tests) {1,9}[1-9]"
    r"|\nok\s++\S++\s++\S++\n|--- PASS"
)


def is_red(text: str) -> bool:
    """Whether tests ran and some failed."""
    return ends_in_failure(text) and not any(sign in text for sign in _NEVER_RAN)


def ends_in_failure(text: str) -> bool:
    """Whether the output ends in a test runner's report of failure, even if no test ran."""
    return _RED.search(text, max(0, len(text) - _SUMMARY)) is not None


def counts_failures(text: str) -> bool:
    """Whether a test runner's output, in whatever layout, says how many tests failed."""
    return _COUNTS_FAILURES.search(text) is not None and not any(
        sign in text for sign in _NEVER_RAN
    )


def last_echoed(text: str, line: str) -> str:
    """The command that a task runner announced last before it printed the line."""
    return str((_ECHOED.findall(text.partition(line)[0]) or [""])[-1])


def has_failed_assertion(text: str) -> bool:
    return any(sign in text for sign in _ASSERTED)


def is_failed_assertion(line: str) -> bool:
    return _FAILED_ASSERTION.search(line) is not None


def finding_in(text: str) -> str:
    match = _FINDING.search(text)
    return match[1] if match else ""


def without_place(line: str) -> str:
    """The line without its leading file and position."""
    place = _PLACE.match(line)
    return line[place.end() :] if place else line


def is_lint_report(text: str) -> bool:
    return _LINTED.search(text) is not None


def is_bug(line: str) -> bool:
    return _BUG.match(line) is not None


def states_fault(line: str) -> bool:
    return _FAULT.search(line) is not None


def blames_setup(line: str) -> bool:
    """Whether a linter speaks of how it was run, and not of the code."""
    return _SETUP.search(line) is not None


def ran_no_tests(text: str) -> str:
    """The line that says that no test ran; empty if there is none, or some tests did run."""
    lowered = "\n" + text.lower()
    match = any(cue in lowered for cue in _NO_TESTS_CUES) and _NO_TESTS.search(text)
    if not match or _SOME_TESTS.search(text + "\n"):
        return ""
    start = text.rfind("\n", 0, match.start()) + 1
    return " ".join(text[start : match.end() + 200].partition("\n")[0].split())
