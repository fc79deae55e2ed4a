"""Which command of a failed line is the one that failed."""

from thrice.pipeline.detection.signatures import is_lint_report
from thrice.pipeline.parsing.calls import Call
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.shell import Command, basename, unquoted


def refused_command(call: Call, reason: str) -> Command | None:
    """The command that was refused: the first that the reason names, else the main one."""
    named = reason.replace("`", " ").split()[:12]
    found = [each for each in call.commands if each.program in named and not each.filters]
    rivals = {each.program for each in found}
    if found and len(rivals) == len(found):
        return min(found, key=lambda each: named.index(each.program))
    return blamed(call, "", "", reason)


def blamed(call: Call, cause: str, subject: str, output: str) -> Command | None:
    """The command that failed: the one that the cause or the output names, else the main one."""
    if len(call.commands) < 2:
        return call.main()
    speaker = cause.partition(":")[0]
    working = [each for each in call.commands if each.role in ("run", "chore")]
    for command in call.commands:
        if speaker == command.program and (not subject or subject in command.text):
            return command
    for command in (*working, *call.commands):
        if subject and subject in (*map(basename, command.words), *command.wrappers):
            return command
    for command in working:
        if any(len(word) > 4 and "/" in word and unquoted(word) in cause for word in command.words):
            return command
    for command in working:
        if len(subject) > 4 and subject in command.text:
            return command
    for command in reversed(working):
        if command.role == "chore" and len(working) > 1 and f"{job_of(command).name} -" in output:
            return command
    # A commit's hook fails the commit, though `git add` and `git push` stand around it.
    committing = [each for each in working if job_of(each).name == "git commit"]
    ran = [each for each in working if each.role == "run" and each.program != "gh"]
    if committing and not ran:
        return committing[0]
    mentioned = [each for each in ran if job_of(each).head[-1] in output]
    checks = [each for each in ran if job_of(each).purpose == "check"]
    if checks and not mentioned and is_lint_report(output):
        return checks[0]
    return mentioned[-1] if mentioned else call.main()
