"""What a failure is: the line that states its cause, what identifies it, and a first category."""

import re
from typing import NamedTuple

from thrice.pipeline.detection import signatures
from thrice.pipeline.detection.catalog import KnownError, recognise
from thrice.pipeline.detection.checks import (
    CheckFinding,
    findings_in,
    general_message,
    loose_findings,
    unnamed_findings,
)
from thrice.pipeline.detection.output import MAX_LINE, Output
from thrice.pipeline.detection.workspace import Workspace
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.overrides import Overrides, line_with
from thrice.pipeline.model.record import Category
from thrice.pipeline.parsing import programs
from thrice.pipeline.parsing.calls import INLINE, Call, call_from_text
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.normalize import mask, wording
from thrice.pipeline.parsing.replies import template_of
from thrice.pipeline.parsing.shell import basename, unquoted
from thrice.pipeline.parsing.statuses import request_identity, status_in

FINGERPRINT_VERSION = "1"
"""Part of every fingerprint, and so of rules' ids. Raise `LEARNER_VERSION`, not this."""
MAX_CHECKS = 8
DIAGNOSES = (
    "bug", "check", "commit check", "compile error", "compiler check", "declared work", "drift",
    "editing slip", "group", "hook", "loop", "no tests", "own script", "red test",
    "reformatting hook", "refusal", "report", "reproduction", "silent", "status", "time-out",
    "typing slip", "unloadable", "wrong path",
)  # fmt: skip
"""The names that a diagnosis can have, besides those in the catalog. Records store them."""

_TIMED_OUT = 124
_REPORT_LINES = 4
_LOADER = re.compile(r'File "(?![^"\n]{0,200}importlib)([^"\n]{1,300})", line \d+, in (\w+)\n(.*)')
_FORBIDDEN = re.compile(
    r"(?i)permission denied|eacces|read-only|not (?:allowed|permitted)|blocked|protected"
    r"|(?:do not|don't|never) (?:edit|modify)|is (?:auto-?)?generated"
)
_LINTS = re.compile(r"lint|clippy|credo")
_NO_FILE = re.compile(r"(?i)no such file|does not exist|(?:file|path) not found")


class FailureContext(NamedTuple):
    """What the step and its episode add to the output."""

    workspace: Workspace
    own_script: str = ""
    """The name of the agent's own code, if the call runs some."""
    reported: tuple[str, ...] = ()
    """The errors that the goal quotes."""
    code: int | None = None
    status: int | None = None


class Diagnosis(NamedTuple):
    name: str
    category: Category
    line: str
    template: str
    identity: tuple[str, ...]
    subject: str = ""
    loader: str = ""

    @property
    def fingerprint(self) -> str:
        return digest(FINGERPRINT_VERSION, *(part.lower() for part in self.identity))


def classify(
    output: Output, call: Call, overrides: Overrides, context: FailureContext
) -> list[Diagnosis]:
    """One diagnosis, or one for each named check that the agent's new code failed."""
    for group, phrases in overrides.groups.items():
        if line := line_with(phrases, output.text):
            found = _by_line("group", "mistake", line[:MAX_LINE])
            return [found._replace(identity=("group", group), subject=group)]
    if line := line_with(overrides.errors, output.text):
        return [_by_line("", "mistake", line[:MAX_LINE])]
    every = _named_checks(output, call, context) or [_classify(output, call, context)]
    if every[0].name == "compile error" and (check := _commit_check(every[0], output, call)):
        every = [check]
    if overrides.work and line_with(overrides.work, f"{call.text}\n{output.text}"):
        return [found._replace(name="declared work", category="work") for found in every]
    if any(error in every[0].line for error in context.reported):
        return [every[0]._replace(name="reproduction", category="work")]
    return every


def refusal(job: str, reason: str) -> Diagnosis:
    """The diagnosis of a refused call. Its template is empty if no reason was given."""
    line = reason.strip().partition("\n\n")[0][:MAX_LINE]
    line = " ".join(line.split()).removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    cause = line or f"{job or 'A call'} was refused, with no reason given"
    return Diagnosis("refusal", "mistake", cause, mask(line), ("refusal", job), job)


def named_check(finding: CheckFinding) -> Diagnosis:
    category: Category = "mistake" if finding.file or finding.rewrote else "work"
    name = "compiler check" if finding.compiler else "check" if finding.file else "hook"
    name = "reformatting hook" if finding.rewrote else name
    line = f"{finding.message} ({finding.id})".removesuffix(" ()").strip()[-MAX_LINE:]
    return Diagnosis(name, category, line, general_message(finding), (name, finding.id), finding.id)


def _named_checks(output: Output, call: Call, context: FailureContext) -> list[Diagnosis]:
    changed = context.workspace.changed
    if call.kind != "shell" or call.only_reads or context.own_script:
        return []
    if not changed and "- hook id: " not in output.text:
        return []
    found: dict[str, CheckFinding] = {}
    # A compiler's errors during a build or a test run are the ordinary round of editing.
    checks = any(job_of(command).purpose == "check" for command in call.commands)
    findings = findings_in(output.text)
    if checks and not findings and not output.exceptions:
        findings = loose_findings(output.text, changed)
    linter = next((job for job in map(job_of, call.commands) if _LINTS.search(job.name)), None)
    if linter and not findings:
        unnamed = (named_check(each) for each in unnamed_findings(output.text, changed))
        return [
            each._replace(identity=("check", each.template), subject=linter.text)
            for each in {each.template: each for each in unnamed}.values()
        ][:MAX_CHECKS]
    for finding in findings:
        if (not finding.file or finding.file in changed) and (checks or not finding.compiler):
            found.setdefault(finding.id, finding)
    return [named_check(finding) for finding in found.values()][:MAX_CHECKS]


def _commit_check(found: Diagnosis, output: Output, call: Call) -> Diagnosis | None:
    """For a commit that a hook rejected, a diagnosis identified by the check that the hook ran."""
    commands = [each for each in call.commands if each.role in ("run", "chore")]
    commits = any("git commit" in " ".join(each.words[:3]) for each in commands)
    if not commits or any(job_of(each).purpose for each in commands):
        return None
    check = call_from_text(signatures.last_echoed(output.text, found.line)).main()
    if check is None or job_of(check).purpose != "check":
        return None
    identity = ("commit check", job_of(check).name)
    return found._replace(name="commit check", identity=identity, subject=check.text)


def _classify(output: Output, call: Call, context: FailureContext) -> Diagnosis:
    code, status = context.code, context.status
    lines = output.exceptions if output.exceptions and code != 127 else output.error_lines()
    if call.kind in ("edit", "read"):
        opening = output.text.strip().partition("\n")[0][:MAX_LINE] or "no message"
        if call.path and _NO_FILE.search(opening):
            return _wrong_path(opening, context.workspace.relative(call.path))
        if not _FORBIDDEN.search(opening):
            return _by_line("editing slip", "work", opening)
    if signatures.is_red(output.text) and not signatures.ran_no_tests(output.text):
        return _unless_setup("red test", lines, output, call, context)
    if not output.exceptions and (finding := signatures.finding_in(output.text)):
        return _unless_setup("compile error", [finding, *lines], output, call, context)
    if status := (status if status and status >= 400 else status_in(lines[:3])):
        return _refused_request(status, lines, call)
    recognised = next(recognise(lines, output.text), None)
    if recognised and recognised[0].name != "no tests":
        return _known(*recognised, output, call, context)
    if empty := (
        recognised[1] if recognised else not code and signatures.ran_no_tests(output.text)
    ):
        tests = (job.text for job in map(job_of, call.commands) if job.purpose == "test")
        return _by_line("no tests", "work", empty)._replace(identity=("no tests", next(tests, "")))
    if code == _TIMED_OUT and not context.own_script:
        return Diagnosis("time-out", "transient", "timed out", "", ("time-out", call.shape()))
    if not lines:
        line = f"exit code {code}" if code else "no message"
        idle = context.own_script or _is_utility(call) or _judges_code(call)
        return Diagnosis("silent", "work" if idle else "mistake", line, line, (line, call.shape()))
    return _unknown(lines[0], output, call, context)


def _unless_setup(
    name: str, lines: list[str], output: Output, call: Call, context: FailureContext
) -> Diagnosis:
    """Classify as ordinary work, unless no assertion failed and a known setup error appears."""
    found = _by_line(name, "work", signatures.without_place(lines[0]) if lines else "a test failed")
    if signatures.has_failed_assertion(output.text):
        return found
    for known, line, subject in recognise(lines, output.text):
        if known.setup and "expected" not in line.lower():
            return _known(known, line, subject, output, call, context)
        if known.by == "name" and line == lines[0]:
            found = found._replace(identity=(name, known.name))
    return found


def _refused_request(status: int, lines: list[str], call: Call) -> Diagnosis:
    said = next((line for line in lines if str(status) in line), "")
    line = said or f"HTTP {status} {lines[0] if lines else ''}".strip()
    category: Category = "transient" if status >= 500 or status in (408, 429) else "mistake"
    template = template_of(line, call)
    identity = request_identity(status, template, call)
    return Diagnosis("status", category, line, template, identity, str(status))


def _known(
    known: KnownError, line: str, subject: str, output: Output, call: Call, context: FailureContext
) -> Diagnosis:
    own = context.own_script
    chosen = own or any(f"{word}.".startswith(f"{subject}.") for word in call.text.split()[:40])
    identity: tuple[str, ...]
    # The agent chooses a new module name each time, so group by the code that loads it.
    if known.name == "missing" and chosen and (loader := _loader(output.text)):
        path, function = loader
        identity = ("unloadable", path.rpartition("/")[2], function)
        template = line.replace(subject, "<name>")
        return Diagnosis("unloadable", "mistake", line, template, identity, subject, path)
    if known.name == "wrong test path" and (path := _missing(line, call, context)):
        return _wrong_path(line, path.partition("::")[0])
    folder = context.workspace.folder
    if known.name == "no such folder" and folder and f"cd {folder}" in call.text:
        return Diagnosis("drift", "mistake", line, mask(line), ("drift", folder), folder)
    if own and known.name == "unknown column" and output.exceptions:
        return _by_line("bug", "work", line)
    template = template_of(line, call) if known.by == "line" else mask(line)
    identity = (known.name,)
    if known.by == "line":
        identity = (template,)
    elif known.by == "subject":
        identity = (known.name, subject)
    elif known.by == "call":
        identity = (known.name, mask(call.shape()))
    elif subject:
        template = mask(line.replace(subject, "<name>", 1))
    if known.name == "time-out" and own:
        return Diagnosis("bug", "work", line, template, identity)
    return Diagnosis(known.name, known.category, line, template, identity, subject[:80])


def _loader(text: str) -> tuple[str, str] | None:
    """The file and function that asked for a module by name; None after an import statement."""
    frames = _LOADER.findall(text[-2000:])
    if not frames or not re.search(r"import_module\(|__import__\(", frames[-1][2]):
        return None
    path, function, _ = frames[-1]
    parts = path.rpartition("-packages/")[2].strip("/").split("/")
    return None if "optional" in function else ("/".join(parts[-3:]), function)


def _unknown(line: str, output: Output, call: Call, context: FailureContext) -> Diagnosis:
    own, edited = context.own_script, bool(context.workspace.changed)
    tests = any(job_of(command).purpose == "test" for command in call.commands)
    if signatures.is_failed_assertion(line) or (tests and signatures.counts_failures(output.text)):
        return _by_line("red test", "work", line)
    if signatures.is_bug(line) and call.kind != "function" and (own or edited):
        return _by_line("bug", "work", line)
    judged = _judges_code(call) and not (output.exceptions or signatures.blames_setup(line))
    if judged or signatures.is_lint_report(output.text):
        return _by_line("compile error", "work", line)
    if _NO_FILE.search(line) and not output.exceptions and (path := _missing(line, call, context)):
        return _wrong_path(line, path)
    speaker = line.partition(":")[0].partition(" ")[0]
    if speaker in programs.READERS or speaker in programs.FILE_UTILITIES:
        return _by_line("typing slip", "work", line)
    if output.exceptions:
        name, colon, message = line.partition(": ")
        message = template_of(message, call)
        identity = name.rpartition(".")[2] + colon + wording(message)
        if own and own != INLINE:
            return Diagnosis("own script", "mistake", line, name + colon + message, (identity,))
        return Diagnosis("", "mistake", line, name + colon + message, (identity,))
    if own and (own != INLINE or edited):
        return _by_line("bug", "work", line)
    if (
        call.commands
        and output.text.strip().count("\n") >= _REPORT_LINES
        and not output.has_error_words
    ):
        return _by_line("report", "work", line)
    template = template_of(line, call)
    return Diagnosis("", "mistake", line, template, (template,))


def _missing(line: str, call: Call, context: FailureContext) -> str:
    """The path that a command was given and did not find, from the root."""
    for command in call.commands:
        for word in map(unquoted, command.operands):
            if ("/" in word or "." in word) and basename(word) and word in line:
                folder = context.workspace.folder_of(call, command)
                return context.workspace.relative(word, folder)
    return ""


def _wrong_path(line: str, path: str) -> Diagnosis:
    return Diagnosis("wrong path", "work", line, mask(line), ("wrong path", path), path[-200:])


def _judges_code(call: Call) -> bool:
    command = call.main()
    return command is not None and job_of(command).purpose in ("check", "format")


def _is_utility(call: Call) -> bool:
    return bool(call.commands) and all(
        command.role in ("read", "edit") or command.program in programs.FILE_UTILITIES
        for command in call.commands
    )


def _by_line(name: str, category: Category, line: str) -> Diagnosis:
    template = mask(line)
    return Diagnosis(name, category, line, template, (template,))
