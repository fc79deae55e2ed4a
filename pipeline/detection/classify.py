"""What a failure is: the line that states its cause, what identifies it, and its nature."""

import re
from typing import NamedTuple

from thrice.pipeline.detection import signatures
from thrice.pipeline.detection.catalog import Known, recognise
from thrice.pipeline.detection.output import MAX_LINE, Output
from thrice.pipeline.detection.workspace import is_scratch
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.overrides import Overrides, line_with
from thrice.pipeline.model.record import Category
from thrice.pipeline.parsing import programs
from thrice.pipeline.parsing.calls import INLINE, Call
from thrice.pipeline.parsing.normalize import mask, wording
from thrice.pipeline.parsing.replies import gist_of
from thrice.pipeline.parsing.statuses import request_identity, status_in

FINGERPRINT_VERSION = "1"
"""Raise it when a change would give an old error a new fingerprint."""

_TIMED_OUT = 124
_LOADER = re.compile(r'File "(?![^"\n]{0,200}importlib)([^"\n]{1,300})", line \d+, in (\w+)\n(.*)')
_FORBIDDEN = re.compile(
    r"(?i)permission denied|eacces|read-only|not (?:allowed|permitted)|blocked|protected"
    r"|(?:do not|don't|never) (?:edit|modify)|is (?:auto-?)?generated"
)
_NO_FILE = ("no such file", "does not exist", "not a directory", "is a directory", "file not found")


class Setting(NamedTuple):
    """What the episode adds to the understanding of a failure."""

    own_script: str = ""
    """The name of the agent's own code, if the call runs some."""
    edited: bool = False
    reported: tuple[str, ...] = ()
    """The errors that the goal quotes."""


class Diagnosis(NamedTuple):
    name: str
    nature: Category
    line: str
    gist: str
    identity: tuple[str, ...]
    subject: str = ""
    loader: str = ""

    @property
    def fingerprint(self) -> str:
        return digest(FINGERPRINT_VERSION, *(part.lower() for part in self.identity))


def diagnose(
    output: Output,
    call: Call,
    tables: Overrides,
    setting: Setting,
    code: int | None = None,
    status: int | None = None,
) -> Diagnosis:
    for group, phrases in tables.groups.items():
        if line := line_with(phrases, output.text):
            return _by_line("group", "mistake", line[:MAX_LINE])._replace(
                identity=("group", group), subject=group
            )
    if line := line_with(tables.errors, output.text):
        return _by_line("", "mistake", line[:MAX_LINE])
    found = _diagnose(output, call, setting, code, status)
    if line_with(tables.work, f"{call.text}\n{output.text}"):
        return found._replace(name="declared work", nature="work")
    if any(error in found.line for error in setting.reported):
        return found._replace(name="reproduction", nature="work")
    return found


def _diagnose(
    output: Output, call: Call, setting: Setting, code: int | None, status: int | None
) -> Diagnosis:
    lines = output.exceptions or output.troubles()
    if output.exceptions and code == 127:
        lines = output.troubles()
    if call.kind in ("edit", "read"):
        opening = output.text.strip().partition("\n")[0][:MAX_LINE] or "no message"
        if not _FORBIDDEN.search(opening):
            return _by_line(
                "editing slip" if call.kind == "edit" else "wrong path", "work", opening
            )
    if signatures.is_red(output.text):
        return _unless_setup("red test", lines, output, call, setting)
    if not output.exceptions and (finding := signatures.finding_in(output.text)):
        return _unless_setup("compile error", [finding, *lines], output, call, setting)
    if status := (status if status and status >= 400 else status_in(lines[:3])):
        return _refused_request(status, lines, call)
    if recognised := next(recognise(lines), None):
        return _known(*recognised, output, call, setting)
    if code == _TIMED_OUT and not setting.own_script:
        return Diagnosis("time-out", "transient", "timed out", "", ("time-out", call.shape()))
    if not lines:
        line = f"exit code {code}" if code else "no message"
        idle = setting.own_script or _is_utility(call) or signatures.gives_verdict(call.shape())
        nature: Category = "work" if idle or _judges_code(call) else "mistake"
        return Diagnosis("silent", nature, line, line, (line, call.shape()))
    return _unknown(lines[0], output, call, setting)


def _unless_setup(
    name: str, lines: list[str], output: Output, call: Call, setting: Setting
) -> Diagnosis:
    """Work, unless no assertion failed and the environment is to blame."""
    found = _by_line(name, "work", signatures.without_place(lines[0]) if lines else "a test failed")
    if signatures.has_failed_assertion(output.text):
        return found
    for known, line, subject in recognise(lines):
        if known.setup and "expected" not in line.lower():
            return _known(known, line, subject, output, call, setting)
        if known.by == "name" and line == lines[0]:
            found = found._replace(identity=(name, known.name))
    return found


def _refused_request(status: int, lines: list[str], call: Call) -> Diagnosis:
    said = next((line for line in lines if str(status) in line), "")
    line = said or f"HTTP {status} {lines[0] if lines else ''}".strip()
    passing = status >= 500 or status in (408, 429)
    gist = gist_of(line, call)
    identity = request_identity(status, gist, call)
    nature: Category = "transient" if passing else "mistake"
    return Diagnosis("status", nature, line, gist, identity, str(status))


def _known(
    known: Known, line: str, subject: str, output: Output, call: Call, setting: Setting
) -> Diagnosis:
    chosen = setting.own_script or any(
        f"{word}.".startswith(f"{subject}.") for word in call.text.split()[:40]
    )
    identity: tuple[str, ...]
    # A name that the agent made up differs each time. What tried to load it does not.
    if known.name == "missing" and chosen and (loader := _loader(output.text)):
        gist = line.replace(subject, "<name>")
        path, function = loader
        identity = ("unloadable", path.rpartition("/")[2], function)
        return Diagnosis("unloadable", "mistake", line, gist, identity, subject, path)
    if known.name == "missing" and setting.own_script and is_scratch(f"{subject}."):
        return _by_line("bug", "work", line)
    if known.name == "unknown column" and setting.own_script and output.exceptions:
        return _by_line("bug", "work", line)
    gist = gist_of(line, call) if known.by == "line" else mask(line)
    identity = (known.name,)
    if known.by == "line":
        identity = (gist,)
    elif known.by == "subject":
        identity = (known.name, subject)
    elif known.by == "call":
        identity = (known.name, mask(call.shape()))
    elif subject:
        gist = mask(line.replace(subject, "<name>", 1))
    if known.name == "time-out" and setting.own_script:
        return Diagnosis("bug", "work", line, gist, identity)
    return Diagnosis(known.name, known.nature, line, gist, identity, subject[:80])


def _loader(text: str) -> tuple[str, str] | None:
    """The file and function that asked for a module by name; None after an import statement."""
    frames = _LOADER.findall(text[-2000:])
    if not frames or not re.search(r"import_module\(|__import__\(", frames[-1][2]):
        return None
    path, function, _ = frames[-1]
    parts = path.rpartition("-packages/")[2].strip("/").split("/")
    return None if "optional" in function else ("/".join(parts[-3:]), function)


def _unknown(line: str, output: Output, call: Call, setting: Setting) -> Diagnosis:
    if signatures.is_failed_assertion(line) or signatures.is_raised_by(
        setting.own_script, output.text
    ):
        return _by_line("red test", "work", line)
    if (
        signatures.is_bug(line)
        and call.kind != "function"
        and (setting.own_script or setting.edited)
    ):
        return _by_line("bug", "work", line)
    judged = _judges_code(call) and not (output.exceptions or signatures.blames_setup(line))
    if judged or signatures.is_lint_report(output.text):
        return _by_line("compile error", "work", line)
    if any(words in line.lower() for words in _NO_FILE) and _names_own_path(line, call, setting):
        return _by_line("wrong path", "work", line)
    speaker = line.partition(":")[0].partition(" ")[0]
    if speaker in programs.READERS or speaker in programs.FILE_UTILITIES:
        return _by_line("typing slip", "work", line)
    if output.exceptions:
        name, colon, message = line.partition(": ")
        message = gist_of(message, call)
        identity = name.rpartition(".")[2] + colon + wording(message)
        return Diagnosis("", "mistake", line, name + colon + message, (identity,))
    if setting.own_script and (setting.own_script != INLINE or setting.edited):
        return _by_line("bug", "work", line)
    gist = gist_of(line, call)
    return Diagnosis("", "mistake", line, gist, (gist,))


def _names_own_path(line: str, call: Call, setting: Setting) -> bool:
    """A path that the agent guessed in order to look at it, or a scratch file that is gone."""
    return _is_utility(call) or (bool(setting.own_script) and "can't open file" in line)


def _judges_code(call: Call) -> bool:
    command = call.main()
    return command is not None and command.judges_code


def _is_utility(call: Call) -> bool:
    return bool(call.commands) and all(
        command.role in ("read", "edit") or command.program in programs.FILE_UTILITIES
        for command in call.commands
    )


def _by_line(name: str, nature: Category, line: str) -> Diagnosis:
    gist = mask(line)
    return Diagnosis(name, nature, line, gist, (gist,))
