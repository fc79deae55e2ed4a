"""Something that has to come first: a command, a formatter, a tool or a look at the schema."""

import re

from thrice.pipeline.detection.workspace import Workspace
from thrice.pipeline.fixes.failure import MAX_QUOTE, Failure, Retry
from thrice.pipeline.fixes.fix import Fact, Fix
from thrice.pipeline.fixes.same_job import is_formatter_of, operands
from thrice.pipeline.model.findings import FixCandidate
from thrice.pipeline.parsing.jobs import job_of, task_words
from thrice.pipeline.parsing.programs import PACKAGE_MANAGERS
from thrice.pipeline.parsing.shell import Command
from thrice.pipeline.safety.screen import quote

_SCHEMA_LOOKUPS = {
    "DESCRIBE <table>": r"^desc(?:ribe)? |show columns",
    "SHOW TABLES": r"show tables",
    "SHOW DATABASES": r"show databases",
    "PRAGMA table_info(<table>)": r"pragma table_info",
    ".schema <table>": r"""["' ]\.schema\b""",
    "\\d <table>": r"""["' ]\\d\+? """,
    "SELECT … FROM information_schema": r"information_schema",
    "SELECT … FROM sqlite_master": r"sqlite_master",
}
_SCHEMA_LOOKUP = re.compile("(?i)" + "|".join(f"({each})" for each in _SCHEMA_LOOKUPS.values()))
_SETTING = re.compile(r"[A-Z_]{2,40}=")
_ACCEPTS = frozenset({"promote", "accept", "approve", "bless", "review"})
_NEW_BRANCH = (("git", "checkout", "-b"), ("git", "switch", "-c"))


def prepares(failure: Failure, command: Command, workspace: Workspace) -> bool:
    """Whether a command run after the failure could have removed its cause."""
    if command.words[:3] in _NEW_BRANCH:
        return failure.diagnosis in ("hook", "")
    if job_of(command).name == "git pull" and failure.command:
        return job_of(failure.command).name == "git push" or failure.category != "work"
    if failure.command and failure.command.role != "run" and failure.category == "work":
        return False
    if command.program in ("rm", "kill", "pkill"):
        return failure.category != "work" and not failure.script and failure.diagnosis != "missing"
    if command.role != "run" or command.only_lists or command.asks_version or command.is_probe:
        return False
    if command.text[:100] in failure.beside or workspace.own_code(command):
        return False
    job = job_of(command)
    about_history = job.program in ("git", "gh") and failure.category == "work"
    return job.purpose not in ("test", "check") and not about_history


def rewrites_expectations(failure: Failure, command: Command) -> bool:
    """Whether the command accepts new test snapshots, which counts as editing the tests."""
    is_test = failure.command is not None and job_of(failure.command).purpose == "test"
    return is_test and not _ACCEPTS.isdisjoint(command.words[1:4]) and not sets_up(command)


def sets_up(command: Command) -> bool:
    return job_of(command).purpose == "install" or command.program in ("source", ".", "export")


def schema_lookup(text: str) -> str:
    """How the text asks for a schema, if it does."""
    match = _SCHEMA_LOOKUP.search(text[:400])
    return list(_SCHEMA_LOOKUPS)[(match.lastindex or 1) - 1] if match else ""


def formatter(failure: Failure, retry: Retry) -> list[FixCandidate]:
    """Candidates for a formatter: the check's own fixing form, or one run before the retry."""
    if retry.command and is_formatter_of(failure, job_of(retry.command)):
        return [_formatter(retry.command, direct=True)]
    if failure.category != "work" and failure.diagnosis not in ("check", ""):
        return []
    formatters = [each for each in retry.between if job_of(each).purpose == "format"]
    return [_formatter(each, len(retry.between) == 1) for each in formatters]


def candidates(failure: Failure, retry: Retry) -> list[FixCandidate]:
    looked = [FixCandidate("first", name, name) for name in retry.lookups]
    return looked + [preparation(failure, each, len(retry.between) == 1) for each in retry.between]


def sentence(fact: Fact, fix: Fix | None) -> str | None:
    if fix is None or fix.kind not in ("first", "formatter"):
        return None
    steps = " and ".join(quote(text, MAX_QUOTE) for text in fix.quotes)
    if fix.kind == "formatter":
        check = quote(fact.record.words, MAX_QUOTE) if fact.call == steps else fact.call
        return f"Run {steps} after editing and before {check}, which otherwise keeps failing."
    if fix.term in _SCHEMA_LOOKUPS:
        return f"Run {steps} before writing a query; guessed names fail with {fact.error}."
    if not fact.call:
        return f"Run {steps} first; {fact.unless_done}."
    verb = "Call" if fact.record.command == fact.record.tool else "Run"
    return f"{verb} {steps} before {fact.call}, which otherwise fails with {fact.error}."


def _term(command: Command, text: str) -> str:
    """A name for the preparation that leaves out its runner, options and variables."""
    job = job_of(command)
    if job.program in PACKAGE_MANAGERS and job.purpose == "install" and not operands(job):
        return f"{job.program} install"
    if job.program in PACKAGE_MANAGERS and job.purpose != "install":
        task = task_words([*job.head[1:], *job.arguments])[:2]
        return " ".join(task if len(task) > 1 else ["task", *task])
    if job.runner and len(job.head) > 1 and job.program not in PACKAGE_MANAGERS:
        return job.name
    words = text.split()[len(command.env) + 1 :]
    plain = [word for word in words if word[0] != "-" and not _SETTING.match(word)]
    if command.program == "export":
        plain = [word.partition("=")[0] for word in words]
    return " ".join([command.program, *plain[:2]])


def _formatter(command: Command, direct: bool) -> FixCandidate:
    job = job_of(command)
    flags = [word for word in job.arguments if word[0] == "-" and len(word) > 1][:2]
    paths = ["<path>"] if flags and operands(job) else []
    return FixCandidate("formatter", job.name, " ".join([job.text, *flags, *paths]), direct=direct)


def preparation(failure: Failure, command: Command, alone: bool) -> FixCandidate:
    if command.words[:3] in _NEW_BRANCH:
        return FixCandidate("first", "new branch", " ".join([*command.words[:3], "<branch>"]))
    text = failure.general(command.text)
    term = _term(command, text)
    if len(text) > MAX_QUOTE:
        text = text[: MAX_QUOTE - 2].rsplit(" ", 1)[0] + " …"
    return FixCandidate(
        "first", term[:MAX_QUOTE], text, direct=alone and failure.diagnosis != "red test"
    )
