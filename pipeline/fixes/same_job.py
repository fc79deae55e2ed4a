"""Whether a command is another try at the job of one that failed.

A narrower run, a dry run and a look around are not: they succeed by doing less.
"""

import re

from rapidfuzz.fuzz import ratio

from thrice.pipeline.fixes.failure import Failure
from thrice.pipeline.parsing import programs
from thrice.pipeline.parsing.calls import is_path, route
from thrice.pipeline.parsing.jobs import Job, job_of
from thrice.pipeline.parsing.shell import Command, basename, unquoted

# With one of these a command does less, or expects something else.
_NARROWS = re.compile(
    r"-[kg]$|--?(?:run$|run=|short|skip|grep|filter|ignore|exclude|deselect|update|lf|last|only"
    r"|pass|focus|failed|rerun|test-?[nNpP]|no-run|co$|collect|dry|list|exit-zero|help|version)|-Dtest|-Dskip"
    r"|py_compile"
)
# Without one of these a command checks less.
_TIGHTENS = re.compile(
    r"--?(?:race|strict|frozen|locked|immutable|workspace$|all|deny|check|verify|W(?:error)?$|D$"
    r"|[\w-]{0,20}(?:fail-|warn))"
)
# These change only how much is printed, or when a run stops.
_INCIDENTAL = re.compile(
    r"-[vqxs]{1,4}$|--?(?:no-)?(?:verbos|quiet|silent|tb\b|count|colou?r|summary|report|log|debug"
    r"|info$|stacktrace|trace|nocapture|progress|durations|header)"
)
_NARROWS_TESTS = frozenset({"-m", "-t", "-u", "-e", "-p", "--lib", "--test"})
_JUDGED = (
    "check",
    "compiler check",
    "commit check",
    "compile error",
    "hook",
    "silent",
    "report",
    "",
)


def does_same_job(failure: Failure, tried: Command, own: str) -> bool:
    """Whether `tried` retries the failed job. `own` names the agent's script if it runs one."""
    failed = failure.command
    if failed is None or tried.role == "edit":
        return False
    if failed.words == tried.words:
        return True
    if failure.script or own:
        return bool(failure.script and own)
    old, new = job_of(failed), job_of(tried)
    if is_formatter_of(failure, new):
        return True
    if failure.diagnosis == "hook" and new.name == "git commit":
        return True
    if (
        tried.words[-1] == "-h"
        or _does_less(failure, old, new)
        or (tried.only_lists and not failed.only_lists)
    ):
        return False
    if dropped_wrapper(failed, tried) or added_wrapper(failed, tried):
        return True
    if old.program == new.program:
        return _same_program(failure, old, new)
    return failure.category != "work" and _stands_in(failure, failed, tried)


def is_formatter_of(failure: Failure, new: Job) -> bool:
    """Whether it is the failing check's own rewriting form, as `lint:fix` is of `lint`."""
    if new.purpose != "format" or not failure.command or failure.diagnosis not in _JUDGED:
        return False
    old = job_of(failure.command)
    return old.purpose == "check" and (
        new.name.startswith(old.name) or old.name.startswith(new.name)
    )


def dropped_wrapper(failed: Command, tried: Command) -> str:
    """The leading word that the retry dropped, as `sudo` from `sudo make install`; or empty."""
    start = tried.words[:2]
    for at in (1, 2):
        if failed.words[at : at + 2] == start and failed.words[0] != start[0]:
            is_runner = job_of(failed).runner and failed.words[0] != "sudo"
            return "" if is_runner else failed.words[0]
    return ""


def similar_names(one: str, other: str) -> bool:
    """Whether two names are spellings of one thing, as `forms` and `forms_tests` are."""
    one, other = (basename(name).rsplit(".", 1)[0].lower() for name in (one, other))
    shorter, longer = sorted((one, other), key=len)
    return (
        one == other or (len(shorter) > 3 and longer.startswith(shorter)) or ratio(one, other) >= 85
    )


def operands(job: Job) -> list[str]:
    """The job's operands, without quoted text and numbers, which a retry may well change."""
    given = (word for word in job.arguments if word[0] not in "-'\"" and not word.isdigit())
    return [word.removeprefix("./").rstrip("/") for word in given]


def is_incidental(option: str) -> bool:
    return _INCIDENTAL.match(option) is not None


def narrows(option: str, job: Job) -> bool:
    """Whether the option has the job do less, or expect something else."""
    return bool(_NARROWS.match(option)) or (job.purpose == "test" and option in _NARROWS_TESTS)


def _does_less(failure: Failure, old: Job, new: Job) -> bool:
    added = [word for word in new.arguments if word not in old.arguments]
    if failure.lacks_program and new.purpose == "test":
        return any(word.startswith(("--co", "--help", "--version", "--list")) for word in added)
    if failure.diagnosis != "unknown option" and old.program == new.program:
        gone = [word for word in old.arguments if word[0] == "-" and word not in new.arguments]
        if any(_TIGHTENS.match(word) or _is_aimed_elsewhere(failure, word, added) for word in gone):
            return True
    return any(narrows(word, new) for word in added)


def _is_aimed_elsewhere(failure: Failure, option: str, added: list[str]) -> bool:
    """Whether an option has another value, though the error is not about it."""
    name, sign, value = option.partition("=")
    is_blamed = value in failure.error or name.lstrip("-") in failure.error.lower()
    return bool(sign) and not is_blamed and any(word.startswith(name + "=") for word in added)


def added_wrapper(failed: Command, tried: Command) -> tuple[str, ...]:
    """The words before the failing command, such as `xvfb-run -a` in `xvfb-run -a npm test`."""
    job = job_of(failed)
    start = failed.words[: max(2, len(job.runner) + len(job.head))]
    if len(start) < 2 or tried.role != "run" or (job_of(tried).purpose == "install" != job.purpose):
        return ()
    places = (at for at in range(1, 7) if tried.words[at : at + len(start)] == start)
    return tried.words[: next(places, 0)]


def _same_program(failure: Failure, old: Job, new: Job) -> bool:
    given = {*new.head, *(unquoted(word).removeprefix("./").rstrip("/") for word in new.arguments)}
    if not given.issuperset(old.head[1:]):
        other_task = failure.diagnosis == "missing task" or (
            failure.diagnosis == "no tests" and new.purpose == "test"
        )
        other_task = other_task or (failure.category == "mistake" and _is_twin_task(old, new))
        return new.purpose != "install" and (
            other_task or (len(new.head) > 1 and new.name in failure.error)
        )
    if (
        not {*old.head, *old.arguments, "run"}.issuperset(new.head[1:])
        and failure.diagnosis != "no tests"
    ):
        return False
    if failure.lacks_program or failure.diagnosis in ("unknown option", "no tests"):
        return True
    wanted = operands(old)
    if failure.category == "work" and old.purpose:
        return wanted == operands(new) or _only_adds_options(old, new)
    # An operand may be respelled only if the error was about it.
    return all(word in given or _is_respelled(failure, word, given) for word in wanted)


def _is_twin_task(old: Job, new: Job) -> bool:
    """Whether `new` is another task for the same purpose and arguments, or its raw `api` form."""
    if new.head[1:2] == ("api",):
        numbers = {word for word in old.arguments if word.isdigit()}
        return not numbers.isdisjoint("/".join(new.arguments).split("/"))
    return bool(old.purpose and old.arguments) and old[2:] == new[2:]


def _only_adds_options(old: Job, new: Job) -> bool:
    added = [word for word in new.arguments if word not in old.arguments]
    kept = set(old.arguments) <= set(new.arguments)
    return kept and bool(added) and added[0][0] == "-" and not any(map(is_path, added))


def _is_respelled(failure: Failure, word: str, given: set[str]) -> bool:
    if failure.diagnosis == "status":
        return any(_resource(word) == _resource(other) for other in given)
    if failure.subject and failure.subject in word:
        return True
    if is_path(word):
        return basename(word) in failure.error and any(
            similar_names(word, other) for other in given
        )
    return failure.diagnosis == "" and any(name in failure.error for name in word.split(","))


def _resource(word: str) -> str:
    """The last part of a route that is no id."""
    return basename(route(unquoted(word)).replace("/<id>", ""))


def _stands_in(failure: Failure, failed: Command, tried: Command) -> bool:
    """Whether another program takes the place of the one that failed."""
    old, new = job_of(failed), job_of(tried)
    if (
        tried.role == "run"
        and new.head[0] in failure.error.replace('"', " ").replace("`", " ").split()
    ):
        return new.purpose == old.purpose or not old.purpose
    runs_the_script = bool(failed.script) and failed.script in map(basename, new.arguments)
    if new.purpose == "test" and (old.purpose == "test" or _is_test_file(old) or runs_the_script):
        return not _is_test_file(new)
    managers = {old.program, new.program} <= programs.PACKAGE_MANAGERS
    if managers and (old.head[-1] == new.head[-1] or old.purpose == new.purpose == "install"):
        return len(old.head) > 1 and set(operands(old)) <= set(tried.words)
    if not failure.lacks_program:
        is_twin = (
            tried.role == "run" and old.purpose == new.purpose and not (old.runner or new.runner)
        )
        return is_twin and len(failed.words) > 2 and failed.words[1:] == tried.words[1:]
    if similar_names(failure.subject, new.program):
        return True
    reads_alike = failed.role == "read" or new.program in programs.STAND_INS
    if tried.role != "run" and not (reads_alike and old.purpose != "test"):
        return False
    wanted = [*old.head[1:], *operands(old)]
    return bool(wanted) and new.purpose == old.purpose and set(wanted) <= set(tried.words)


def _is_test_file(job: Job) -> bool:
    """Whether it runs one of the project's tests as if it were a script."""
    return bool(job.runner) and job.program.startswith("test") and "." in job.program
