"""What `thrice doctor` checks: this folder's agents, the stack's health, and then a trial."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from thrice.pipeline.files import disk
from thrice.pipeline.model.errors import Unavailable
from thrice.producers.environment import paths
from thrice.producers.environment.project import checkout, worktree
from thrice.producers.hooks.instructions import claude_files
from thrice.workers.cli.doctor.smoke_test import (
    TROUBLE,
    Check,
    discard_sample,
    remedy_for_stack,
    smoke_test,
)
from thrice.workers.cli.install import known_agents
from thrice.workers.cli.install.json_entries import Hooks
from thrice.workers.cli.install.known_agents import Scope, Setup, reads_any
from thrice.workers.cli.session import Session, rule_files

if TYPE_CHECKING:
    from thrice.workers.operations.projects import FolderView
    from thrice.workers.operations.status import StackStatus

_SCOPES: tuple[Scope, ...] = ("personal", "shared", "global")


def run_checks(
    open_session: Callable[[], AbstractContextManager[Session]], seconds: float
) -> Iterator[Check]:
    hooks = list(_agents(worktree()))
    yield from hooks
    with ExitStack() as cleanup:
        try:
            stack = cleanup.enter_context(open_session())
            yield from _stack(stack, hooks)
        except TROUBLE as error:
            yield Check("stack", "failed", str(error), remedy_for_stack())
            return
        for check in smoke_test(stack, seconds):
            yield check
            if check.state == "failed":
                discard_sample()
                return
        if (left := discard_sample()) and paths.is_embedded():
            remedy = "If an earlier release is still running, run `thrice down`, then `thrice up`."
            yield Check("stack", "note", f"the sample's project was not removed: {left}", remedy)


def _agents(folder: Path) -> Iterator[Check]:
    for agent in known_agents.used_in(folder):
        entries = [e for scope in _SCOPES for e in Setup(folder, scope, ("thrice",)).entries(agent)]
        if hooks := [entry for entry in entries if isinstance(entry, Hooks)]:
            yield _hook(agent, hooks)


def _hook(agent: str, places_to_look: list[Hooks]) -> Check:
    for hooks in places_to_look:
        try:
            programs = hooks.programs(disk.decode(disk.read_bytes(hooks.path)))
        except (OSError, ValueError) as error:
            return Check(agent, "failed", f"{hooks.path}: {error}", "Repair that file.")
        if missing := [program for program in programs if not shutil.which(program)]:
            detail = f"{hooks.path} runs {missing[0]}, which is not there"
            return Check(agent, "failed", detail, "Run `thrice init` again.")
        if programs:
            trust = "Codex runs it only once you have trusted it with /hooks."
            return Check(agent, "ok", f"hook in {hooks.path}", trust if agent == "codex" else "")
    return Check(agent, "note", "it has no hook here", "`thrice init` adds one.")


def _unread(hook: Check, root: Path, files: list[str]) -> Check:
    """The agent reads none of the rule files."""
    detail = f"it does not read {' or '.join(files)}"
    remedy = "Add a file that it reads to `target_file` in thrice.toml."
    if hook.name == "claude-code" and "AGENTS.md" in files and (own := claude_files(root)):
        detail += f", because {own[0]} is there"
        remedy = f"To have it read the file, put the line @AGENTS.md in {root / 'CLAUDE.md'}."
    if hook.state == "ok":
        return Check(hook.name, "note", f"{detail}, so the hook gives it the rules", remedy)
    return Check(hook.name, "note", f"{detail}, so it gets no rules", "`thrice init` mends that.")


def _stack(stack: Session, hooks: list[Check]) -> Iterator[Check]:
    health: StackStatus = stack.call("status")
    roles = sorted({process["role"] for process in health["processes"]})
    yield Check("stack", "ok", f"{', '.join(roles)}; {health['backlog']} events wait")
    for warning in health["warnings"]:
        yield Check("stack", "note", warning)
    for notice in health["notices"]:
        yield Check("project", "note", notice)
    if dead := health["dead_letters"]:
        remedy = "The stream thrice:dead-letters has each with its reason."
        yield Check("stack", "note", f"{dead} stream entries could not be taken", remedy)
    for item in health["problems"]:
        if item["project"] == stack.project:
            detail = f"the {item['stage']} stage is stuck for {stack.project}: {item['problem']}"
            yield Check("project", "failed", detail, "It goes on by itself once that is mended.")
    if paths.service_url():
        return
    with suppress(Unavailable):  # with no keeper, the trial says so
        root = checkout()
        folders: list[FolderView] = stack.call("folders")
        if folder := next((f for f in folders if f["path"] == str(root)), None):
            files = rule_files(folder)
            yield Check("project", "ok", f"rules of {stack.project} go to {', '.join(files)}")
            yield from (
                _unread(h, root, files) for h in hooks if not reads_any(h.name, root, files)
            )
        else:
            detail = f"{root} is not attached to {stack.project}, so it gets no rule file"
            yield Check("project", "note", detail, "`thrice init` attaches it.")
