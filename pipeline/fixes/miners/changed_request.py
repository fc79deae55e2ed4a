"""A changed call of a function, a service or a database: an argument, a route or a name."""

import re
from typing import Any

from thrice.pipeline.fixes.failure import MAX_QUOTE, NAME, PAIR, Failure, Retry
from thrice.pipeline.fixes.fix import Fact, Fix
from thrice.pipeline.fixes.same_job import similar_names
from thrice.pipeline.model.findings import FixCandidate
from thrice.pipeline.model.ids import digest
from thrice.pipeline.parsing.calls import Call, leaves, route
from thrice.pipeline.safety.screen import quote

MISNAMED = ("unknown branch", "unknown table", "unknown column")
"""Diagnoses of a wrong name. Their fix holds for every program that is given the name."""

_MAX_FIELDS = 16
_NAME = re.compile(r"\w++(?>(?:[.:-]\w++)*)")
_ORIGIN = re.compile(r"https?://[^/]++/")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIME = re.compile(r"\d\d:\d\d")
_LONG_NUMBER = re.compile(r"\d{4,}")


def is_retry(failure: Failure, call: Call) -> bool:
    """Whether the call retries the failed one. HTTP requests are matched by their route's end."""
    if call.kind != failure.kind or (call.tool != failure.tool and call.kind != "sql"):
        return False
    if call.kind != "http":
        return True
    reads_instead = call.only_reads and not failure.text.startswith(("GET", "HEAD"))
    return _resource(failure.text) == _resource(call.text) and not reads_instead


def is_unchanged(failure: Failure, call: Call) -> bool:
    return failure.digest == digest(call.path or call.action)


def candidates(failure: Failure, retry: Retry) -> list[FixCandidate]:
    call = retry.call
    if call.kind == "shell" and failure.diagnosis == "time-out":
        raised = limits(call).items() - failure.fields.items()
        return [FixCandidate("argument", name, f"{name}: {value}") for name, value in raised]
    if call.kind == "sql":
        return swapped_name(failure.text, call.text, failure.subject)
    if call.kind == "http" and route(call.text) != route(failure.text):
        return [_rerouted(route(failure.text), route(call.text))]
    if call.kind in ("http", "function"):
        return _changed_arguments(failure.fields, fields(call.arguments), failure.error)
    return []


def sentence(fact: Fact, fix: Fix | None) -> str | None:
    if fix is None:
        return None
    if fix.kind == "swap":
        wrong, _, right = fix.quotes[0].partition(
            PAIR if PAIR in fix.term else " "
        )  # format 1 had a space
        is_local = fact.record.words and fact.record.diagnosis not in MISNAMED
        use = f"With {quote(fact.record.job)}, use" if is_local else "Use"
        return f"{use} {quote(right, 60)}, not {quote(wrong, 60)}, which fails with {fact.error}."
    if fix.kind == "argument" and fact.record.diagnosis == "time-out":
        return f"Give {fact.call} a longer {quote(fix.term)}; it fails with {fact.error}."
    if fix.kind == "argument":
        return f"Pass {quote(fix.quotes[0])}; without it {fact.call} fails with {fact.error}."
    return None


def fields(arguments: Any) -> dict[str, str]:
    """A call's arguments as short text by name, with dates and long numbers blanked."""
    flat: dict[str, str] = {}
    for name, value in leaves("input", arguments):
        if name == "url":
            value = route(value)
        undated = _TIME.sub("hh:mm", _DATE.sub("YYYY-MM-DD", value[:80]))
        flat[name[:40]] = _LONG_NUMBER.sub("…", undated)
        if len(flat) == _MAX_FIELDS:
            break
    return flat


def limits(call: Call) -> dict[str, str]:
    """The time limits that a shell tool was given."""
    return {name[:40]: str(value)[:20] for name, value in call.options.items() if "timeout" in name}


def swapped_name(failed: str, worked: str, subject: str) -> list[FixCandidate]:
    """The one name that was changed in a query or a command."""
    old, new = ({n.lower(): n for n in _NAME.findall(text[:2000])} for text in (failed, worked))
    gone, come = old.keys() - new.keys(), new.keys() - old.keys()
    if len(gone) != 1 or len(come) != 1:
        return []
    wrong, right = old[gone.pop()], new[come.pop()]
    if subject and wrong.lower().rpartition(".")[2] != subject.lower().rpartition(".")[2]:
        return []
    return [_swapped(wrong, right)]


def _rerouted(failed: str, worked: str) -> FixCandidate:
    """Another method or path. The host is named only if it changed."""
    if (origin := _ORIGIN.search(worked)) and origin[0] in failed:
        worked = worked.replace(origin[0], "/")
    return FixCandidate("instead", worked, worked, direct=True)


def _changed_arguments(
    failed: dict[str, str], worked: dict[str, str], error: str
) -> list[FixCandidate]:
    """Candidates for arguments that were added, dropped or corrected.

    A new value counts only if it resembles the old one, or the error was about that argument.
    """
    error = error.lower()
    not_found = any(words in error for words in ("not found", "no such", "not exist", "404"))
    gone, come = failed.keys() - worked.keys(), worked.keys() - failed.keys()
    if len(gone) == len(come) == 1 and failed[min(gone)] == worked[min(come)]:
        return [_swapped(min(gone), min(come))]
    found = [FixCandidate("without", f"argument {name}", "") for name in failed if name in gone]
    for name, value in worked.items():
        old, pair = failed.get(name), f"{name}: {value}"
        if old is None:
            found.append(FixCandidate("argument", name, pair))
        elif value != old:
            blamed = any(word in error for word in re.findall("[a-z]{4,}", f"{name} {old}".lower()))
            if similar_names(old, value) or (blamed and not not_found):
                found.append(FixCandidate("argument", pair, pair))
    return found if len(found) <= 3 else []


def _swapped(wrong: str, right: str) -> FixCandidate:
    """A candidate for one name replaced by another. An added prefix is taken as general."""
    pair = f"{wrong}{PAIR}{right}"[:MAX_QUOTE]
    if len(wrong) > 1 and right.endswith(wrong) and right[-len(wrong) - 1] in "-_/":
        return FixCandidate(
            "swap", f"{NAME}{PAIR}{right.removesuffix(wrong)}{NAME}", pair, direct=True
        )
    return FixCandidate("swap", pair.lower(), pair)


def _resource(request: str) -> str:
    return route(request).replace("/<id>", " <id>").rpartition("/")[2]
