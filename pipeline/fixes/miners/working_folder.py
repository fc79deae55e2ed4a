"""The same command, run from another folder."""

from msgspec.structs import replace

from thrice.pipeline.fixes.failure import Failure, Retry
from thrice.pipeline.fixes.fix import Fact, Fix, listed
from thrice.pipeline.model.findings import FixCandidate
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.shell import Command, basename
from thrice.pipeline.safety.screen import quote

ROOT = "."
_MAX_PROGRAMS = 2


def candidates(failure: Failure, retry: Retry) -> list[FixCandidate]:
    failed, tried = failure.command, retry.command
    if not failed or not tried or failure.script or retry.between:
        return []
    moves = not failure.moved and any(each.program == "cd" for each in retry.call.commands)
    if retry.folder == failure.folder and not (moves and retry.folder):
        return []
    if _names(failed) != _names(tried):
        return []
    # A folder outside the repository is one person's or one task's, so only its name is kept.
    folder = basename(retry.folder) if retry.folder.startswith(("/", "~", "..")) else retry.folder
    stayed = failure.folder if not failure.moved and failure.folder != retry.folder else ""
    return [FixCandidate("folder", folder or ROOT, job_of(tried).text, stayed, direct=True)]


def sentence(fact: Fact, fix: Fix | None) -> str | None:
    if fact.record.diagnosis == "drift" and (fix is None or len(fact.pattern.variants) == 1):
        folder = quote(fact.record.subject)
        return f"Give `cd` a full path; the shell stays in {folder} between calls."
    if fix is None or fix.kind != "folder":
        return None
    jobs = fact.pattern.jobs
    programs = list(dict.fromkeys(job.split()[0] for job in jobs if job != "cd"))[:_MAX_PROGRAMS]
    calls = (quote(fix.quotes[0]) if len(jobs) < 2 else listed(sorted(programs))) or "commands"
    if fix.term != ROOT:
        return f"Run {calls} from {quote(fix.term)}; elsewhere it fails with {fact.error}."
    if fix.detail and not fix.detail.startswith(("/", "~")):
        stays = f"the shell stays in {quote(fix.detail)} after a `cd`"
        return f"Run {calls} from the repository root; {stays}."
    return f"Run {calls} from the repository root; elsewhere it fails with {fact.error}."


def as_commands(fix: Fix) -> list[str]:
    """The fix's quotes. Those of a change of folder are only the call, so they gain the `cd`."""
    folder = "<repository root>" if fix.term == ROOT else fix.term
    return [f"cd {folder} && {each}" if fix.kind == "folder" else each for each in fix.quotes]


def _names(command: Command) -> list[str]:
    """The command's words, with paths cut to base names and without `-C DIR` or quoted text."""
    job = job_of(command)
    if command.words[1:2] == ("-C",):
        job = job_of(replace(command, words=command.words[:1] + command.words[3:]))
    words = (*command.env, *job.runner, *job.head, *job.arguments)
    return [basename(word) for word in words if word != "--" and word[0] not in "'\""]
