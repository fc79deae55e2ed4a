"""A changed command: another runner, program, flag or variable, or a word dropped."""

import re
from itertools import pairwise
from posixpath import commonprefix

from thrice.pipeline.fixes.failure import MAX_QUOTE, PAIR, Failure, Retry
from thrice.pipeline.fixes.fix import Fact, Fix
from thrice.pipeline.fixes.miners.changed_request import MISNAMED, swapped_name
from thrice.pipeline.fixes.same_job import (
    added_wrapper,
    dropped_wrapper,
    is_incidental,
    narrows,
    operands,
    similar_names,
)
from thrice.pipeline.model.findings import CHANGED_CALL, FixCandidate, FixKind
from thrice.pipeline.parsing import programs
from thrice.pipeline.parsing.calls import Call, is_path, route
from thrice.pipeline.parsing.jobs import Job, job_of
from thrice.pipeline.parsing.shell import Command, basename, unquoted
from thrice.pipeline.parsing.statuses import route_of
from thrice.pipeline.safety.screen import quote

_LABEL = re.compile(r"""['"]([a-z]{2,12})(?:\([^)]{1,40}\))?!?: """)
_METHODS = ("POST", "PUT", "PATCH")


def candidates(failure: Failure, retry: Retry) -> list[FixCandidate]:
    failed, tried = failure.command, retry.command
    if not failed or not tried or failure.diagnosis == "hook":
        return []
    if failure.subject in failed.wrappers and failure.subject not in tried.wrappers:
        return [FixCandidate("without", failure.subject, "", direct=True)]
    if piped := _piped_input(failure, failed, tried, retry.call):
        return [piped]
    # A failed read-only command is not mined, unless its error is a known one.
    if failed.text == tried.text or (
        failed.program in programs.READERS and not failure.is_understood
    ):
        return []
    if failure.diagnosis in MISNAMED:
        return swapped_name(failed.text, tried.text, failure.subject)
    if failure.diagnosis == "status" and (rerouted := _rerouted(failed, tried)):
        return [rerouted]
    old, new = job_of(failed), job_of(tried)
    if wrapper := dropped_wrapper(failed, tried):
        return [FixCandidate("without", wrapper, new.program, direct=True)]
    if new.head[1:2] == ("api",) != old.head[1:2] and (address := route_of(tried)):
        method = next((f"-X {word}" for word in tried.words if word in _METHODS), "")
        stated = " ".join(filter(None, (new.text, method, address)))
        return [FixCandidate("instead", stated[:MAX_QUOTE], stated[:MAX_QUOTE])]
    if label := _new_label(failed, tried):
        return [FixCandidate("instead", f"{old.name} label", f"{new.text} {label}")]
    if started := _new_start(failure, failed, tried):
        return [started]

    variables = [word for word in tried.env if word not in failed.env]
    options: list[str] = []
    is_script = new.head == (old.head[0], "run", *old.head[1:])  # `bun run test` for `bun test`
    changes: list[tuple[FixKind, str]] = [("instead", word.partition("=")[0]) for word in variables]
    if runner := _other_runner(failure, failed, tried):
        changes.append(("runner", runner))
    elif failure.script:
        pass
    elif old.program != new.program or not set(old.head[1:]) <= {*tried.words} or is_script:
        changes.append(("instead", new.name))
    else:
        options = [
            each for each in _new_options(failed, tried) if not narrows(each.split()[0], new)
        ]
        changes += [("instead", f"{old.name} {each.replace('=', ' ')}") for each in options]
    if not changes:
        return [] if failure.script else _other_form(failure, failed, tried)

    stated = _stated(tried, new, variables, options)
    # One lucky run of a whole other program, or with many changes, says little.
    sure = failure.is_understood or (old.program == new.program and failure.category != "work")
    direct = sure and len(changes) == 1
    typed = "" if tried.body else failure.general(tried.text)[:200]
    found = [
        FixCandidate(kind, term[:MAX_QUOTE], stated, typed, direct=direct)
        for kind, term in changes[:4]
    ]
    if old.program != new.program and {old.program, new.program} <= programs.PACKAGE_MANAGERS:
        found.append(FixCandidate("instead", new.program, new.program))
    return found


def sentence(fact: Fact, fix: Fix | None) -> str | None:
    if fix is None or fix.kind not in (*CHANGED_CALL, "then"):
        return None
    record, subject = fact.record, fact.record.subject
    lacks_option = record.diagnosis == "unknown option"
    if fix.kind == "without":
        word = fix.term.rpartition(" ")[2]
        why = f"which fails with {fact.error}"
        if record.diagnosis == "missing" and subject == word:
            why = "which is not installed"
        elif lacks_option and word[0] == "-":
            why = "an option that it does not have"
        calls = quote(fix.quotes[0]) or (fact.call if " " in fix.term else "commands")
        if record.diagnosis == "no tests":  # for other tests, the option may be right
            return f"If {calls} runs no test with {quote(word)}, run it without."
        return f"Run {calls} without {quote(word)}, {why}."
    remedy = " or ".join(quote(each, MAX_QUOTE) for each in fix.quotes)
    if record.diagnosis == "missing" and subject in record.job.split():
        if subject not in re.split(r"[\s/`]", remedy):
            return f"Use {remedy}; {quote(subject)} is not installed."
        if record.job.split()[0] == subject:
            return f"Use {remedy}; a bare {quote(subject)} is not found."
    if fix.term.endswith(" label"):
        return f"Use {remedy}; with no such label it fails with {fact.error}."
    if fix.quotes[0].endswith(" --") and (job := quote(record.job)):
        return f"Put the arguments of {job} after `--`; otherwise it fails with {fact.error}."
    if lacks_option and fact.call:
        option = subject if subject[0] == "-" else "-" * min(2, len(subject)) + subject
        return f"Use {remedy}; {fact.call} has no {quote(option)}."
    if not fact.call:
        return f"Use {remedy}; {fact.unless_done}."
    if all(f" {fact.call.strip('`')} " in f" {each} " for each in fix.quotes):
        return f"Use {remedy}; plain {fact.call} fails with {fact.error}."
    return f"Use {remedy} instead of {fact.call}, which fails with {fact.error}."


def _piped_input(
    failure: Failure, failed: Command, tried: Command, call: Call
) -> FixCandidate | None:
    """The same command with input piped to it, as in `yes | sdkmanager --licenses`."""
    feeders = call.feeders(tried)
    if not feeders or failed.filters or failed.text != tried.text or failure.category == "work":
        return None
    parts = (
        " ".join("<path>" if is_path(word) else word for word in each.words)
        for each in (*feeders, tried)
    )
    stated = " | ".join(parts)[:MAX_QUOTE]
    return FixCandidate("instead", stated, stated, direct=True)


def _rerouted(failed: Command, tried: Command) -> FixCandidate | None:
    """The change of route between two requests, if any. Other changes are then ignored."""
    wrong, right = route_of(failed), route_of(tried)
    if not wrong or not right or wrong == right:
        return None
    shared = commonprefix([wrong + "/", right + "/"]).count("/")
    pair = PAIR.join(_from_part(each, shared - 2) for each in (wrong, right))
    return FixCandidate("swap", pair, pair)


def _from_part(route: str, part: int) -> str:
    return "…/" + route.split("/", part)[-1] if part > 0 else route


def _new_label(failed: Command, tried: Command) -> str:
    """`-m "fix: …"`, if a quoted text has gained such a label."""
    if not any(map(_LABEL.match, failed.words)):
        for flag, text in pairwise(tried.words):
            if label := _LABEL.match(text):
                return f'{flag} "{label[1]}: …"'
    return ""


def _new_start(failure: Failure, failed: Command, tried: Command) -> FixCandidate | None:
    """The same command under an unknown wrapper, or with only its first word respelled."""
    old, new, rest = job_of(failed), job_of(tried), failed.words[1:]
    direct = failure.category != "work"
    if (prefix := added_wrapper(failed, tried)) and not new.runner:
        term = " ".join(word for word in prefix[:3] if word[0] != "-")
        return FixCandidate(
            "runner",
            term,
            " ".join((*prefix, failed.words[0] if failure.lacks_program else old.text))[:MAX_QUOTE],
            direct=direct,
        )
    start = tried.words[: len(tried.words) - len(rest)]
    if (
        not rest
        or tried.words[len(start) :] != rest
        or not 0 < len(start) < 3
        or tried.env != failed.env
    ):
        return None
    is_respelled = (failure.lacks_program or old.program == new.program) and similar_names(
        failed.words[0], start[0]
    )
    if failed.words[0] in start or not is_respelled:
        return None
    term = _name(new) if "/" in start[0] and old.program == new.program else " ".join(start)
    return FixCandidate("runner", term, " ".join(start), direct=direct)


def _other_runner(failure: Failure, failed: Command, tried: Command) -> str:
    """What now starts the job, if that has changed: `uv run`, `.venv/bin`, `python3`."""
    old, new = job_of(failed), job_of(tried)
    if not failure.script and old.program != new.program:
        return ""
    unchanged = failed.words[0].removeprefix("./") == tried.words[0].removeprefix("./")
    return "" if unchanged and (old.runner == new.runner or failure.script) else _name(new)


def _name(job: Job) -> str:
    first, *rest = (*job.runner, job.head[0])
    if "/" in first:
        return "/".join(first.split("/")[-3:-1][-2:]).removeprefix("./") or "."
    named = f"{first} {rest[0]}" if rest else first
    return named if named in programs.RUNNERS or rest[:1] == ["-m"] else first


def _new_options(failed: Command, tried: Command) -> list[str]:
    """Each new flag, with its value if that is no path and no operand of the failing call."""
    arguments, found = job_of(tried).arguments, []
    for word, after in zip(arguments, (*arguments[1:], "-"), strict=False):
        if (
            word[0] == "-"
            and word not in failed.words
            and (failed.role == "read" or not is_incidental(word))
        ):
            is_text = after[0] in "'\"" or " " in after
            is_value = "=" not in word and after[0] != "-" and not (is_text or is_path(after))
            found.append(f"{word} {after}" if is_value and after not in failed.words else word[:60])
    return found


def _stated(tried: Command, job: Job, variables: list[str], options: list[str]) -> str:
    """The command with what has changed, and without this task's operands."""
    start = [*job.runner, *job.head]
    if tried.body:
        start = list(tried.words[: len(start)])
    elif tried.script and job.runner and tried.script == basename(job.head[0]) and not job.purpose:
        start = [*job.runner, job.head[0]]
    rest = options[:3]
    if any(map(is_path, operands(job))) and not tried.body:
        rest.insert(0 if job.arguments[0][0] != "-" else len(rest), "<path>")
    return " ".join([*variables, *start, *rest])[:MAX_QUOTE]


def _other_form(failure: Failure, failed: Command, tried: Command) -> list[FixCandidate]:
    """Candidates for a retry with no new option: a dropped flag, or a rewritten operand."""
    old, new = job_of(failed), job_of(tried)
    dropped = [word for word in old.arguments if word[0] == "-" and word not in new.arguments]
    if dropped and (failure.category != "work" or failure.diagnosis == "no tests"):
        blamed = [word for word in dropped if failure.subject in (word.partition("=")[0], word[1:])]
        return [
            FixCandidate("without", f"{old.name} {word}", old.text, direct=bool(blamed))
            for word in blamed or dropped[:2]
            if blamed or not is_incidental(word)
        ]
    if failure.category == "work" and failure.diagnosis != "no tests":
        return []
    added = [word for word in (*new.head[1:], *new.arguments) if word not in failed.words]
    gone = [word for word in old.arguments if word not in tried.words]
    if len(gone) == len(added) == 1:
        return _swapped(failure, gone[0], added[0])
    forms = [word for word in added[:1] if word[0] not in "'\"" or "/" in word]
    was = {route(unquoted(word)) for word in failed.words}
    return [
        FixCandidate(
            "instead",
            f"{old.name} {form}"[:MAX_QUOTE],
            f"{old.text} {' '.join([form, *added[1:3]])}"[:MAX_QUOTE],
        )
        for form in forms
        if route(unquoted(form)) not in was and form[0] != "-"
    ]


def _swapped(failure: Failure, wrong: str, right: str) -> list[FixCandidate]:
    """A candidate for one operand replaced by another, if the error was about that operand."""
    named = [each for each in swapped_name(wrong, right, "") if not each.term[0].isdigit()]
    blamed = named[0].quote.partition(PAIR)[0] if named else unquoted(wrong)[-12:]
    if is_path(wrong) and wrong[0] not in "'\"":
        return []
    if blamed.rpartition("=")[2] in failure.error or failure.diagnosis == "no tests":
        pair = f"{wrong}{PAIR}{right}"[: 2 * MAX_QUOTE]
        return named or [FixCandidate("swap", pair, pair)]
    return []
