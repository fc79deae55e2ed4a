"""A command's connection to the stack, whether that is embedded or remote."""

from __future__ import annotations

import os
import time
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from thrice.pipeline.model.errors import Unavailable
from thrice.producers import transport
from thrice.producers.environment import paths
from thrice.producers.environment.project import checkout, current_project, remember
from thrice.producers.events import Event
from thrice.producers.transport import spool
from thrice.workers.cli.callers import caller
from thrice.workers.cli.output import remark
from thrice.workers.runtime.stack import control

if TYPE_CHECKING:
    from msgspec import Struct

    from thrice.workers.operations.projects import Attached, FolderView, ProjectView
    from thrice.workers.operations.results import Page
    from thrice.workers.operations.status import StackStatus
    from thrice.workers.operations.wait import Waited

SPOOL_SECONDS = 5
OUTAGE_SECONDS = 30
"""How long a command retries when the stack stops answering."""


class Session:
    def __init__(self, project: str | None) -> None:
        self._named = project
        self._caller = caller()
        self._has_sent = False
        self._warned: set[str] = set()

    @cached_property
    def project(self) -> str:
        """Computed on first use, since a starting keeper first registers the folders it has."""
        return self._named or current_project()

    def call(self, operation: str, /, **args: Any) -> Any:
        return self._caller(operation, {"project": self.project} | args)

    def pages(self, operation: str, /, **args: Any) -> list[Any]:
        """All the items of an operation that returns a `Page`."""
        items: list[Any] = []
        after: object = 0
        while after is not None:
            page: Page[Any, Any] = self.call(operation, after=after, **args)
            items += page["items"]
            after = page["next"]
        return items

    def why_empty(self, things: str) -> str:
        """Why a list is empty, in words."""
        health: StackStatus = self.call("status")
        if mismatch := health.get("mismatch"):
            return f"No {things} can be found: {mismatch}."
        projects: list[ProjectView] = self.call("projects")
        if any(each["project"] == self.project for each in projects):
            return f"Project {self.project} has no {things} yet."
        return f"There is no project {self.project} yet, so no {things}; see `thrice projects`."

    def attach(
        self, flags: Mapping[str, Any] | None = None, default: bool = False, quiet: bool = False
    ) -> FolderView | None:
        """Attach the current folder with its settings, and print where rules go.

        With `quiet`, print nothing about a folder that was attached in the same way already.
        Return the folder, or None if the project is remote or the folder is the home or the root.
        """
        from msgspec import to_builtins

        from thrice.workers.config import given_settings

        if paths.service_url():
            remark(f"Project {self.project} is remote; `thrice rules pull` writes its rules here.")
            return None
        root = checkout()
        settings = given_settings(root, flags)
        self._warned.update(settings.problems)  # it printed them, and `wait` reports them again
        given = to_builtins(settings)
        if root in (Path.home().resolve(), Path(root.anchor)):
            if given:
                self.call("attach", choices=given)
            remark(f"{root} is never attached; files go to {paths.home()}/projects.")
            return None
        attached: Attached = self.call("attach", choices=given, path=str(root), default=default)
        remember(root, self.project)
        folder = attached["folder"]
        assert folder is not None  # a path was given
        if quiet and not attached.get("is_new", True):  # a stack of an earlier release omits it
            return folder
        files = ", ".join(str(root / path) for path in rule_files(folder))
        remark(f"Project {self.project} is attached to {root}; rules go to {files}.")
        if shared := [path for path in attached["other_folders"] if os.path.isdir(path)][:3]:
            remark(f"It shares them with {', '.join(shared)}; THRICE_PROJECT can part them.")
        for other in attached["other_projects"][:3]:
            remark(f"Project {other} has this folder too. To use it, set `project` in thrice.toml.")
        if flagged := [name for name, value in (flags or {}).items() if value is not None]:
            remark(f"Kept until given again: {', '.join(flagged)}.")
        return folder

    def send(self, events: list[Event]) -> None:
        """Publish validated events, adding ids and the project. Retry while the backlog is full."""
        for event in events:
            event.setdefault("project", self.project)
            event["id"] = event.get("id") or os.urandom(12).hex()
        deadline = time.monotonic() + OUTAGE_SECONDS
        while events:
            try:
                self._link.send(events)
                self._has_sent = True
                return
            except transport.Unreachable as error:
                is_temporary = self._has_sent or error.retry_after is not None
                if not is_temporary or time.monotonic() > deadline:
                    raise Unavailable(f"events could not be published: {error}") from None
                time.sleep(error.retry_after or 0.2)

    def wait(self, timeout: float | None = None, **scope: Any) -> Waited:
        """Call the operation `wait` with `scope` until it is done, and return its last result.

        With no time-out it ends when only stuck stages are left, or no process serves the next.
        """
        started = answered = served = time.monotonic()
        while True:
            left = 10.0 if timeout is None else max(0.0, started + timeout - time.monotonic())
            try:
                state: Waited = self.call("wait", timeout=left, **scope)
            except Unavailable:
                if not left or time.monotonic() - answered > OUTAGE_SECONDS:
                    raise
                time.sleep(0.2)
                continue
            answered = time.monotonic()
            served = answered if state["served"] else served
            if timeout is None:
                if state["stage"] is None or answered - served > OUTAGE_SECONDS:
                    return state
            elif not left or not (state["stage"] or state["stuck"]):
                return state
            time.sleep(0 if state["stage"] else 0.2)

    def wait_and_report(self, **scope: Any) -> bool:
        """Wait for the pipeline and print its problems. Return whether every stage finished."""
        state = self.wait(**scope)
        self.warn_once(state["notices"] + unfinished(state))
        return not (state["stage"] or state["stuck"])

    def warn_once(self, problems: list[str]) -> None:
        for problem in problems:
            if problem not in self._warned:
                self._warned.add(problem)
                remark(f"thrice: {problem}")

    @cached_property
    def _link(self) -> transport.Link:
        return transport.connect(timeout=OUTAGE_SECONDS)


def fields_of(struct: Struct) -> Mapping[str, Any]:
    """A `Struct` inside a result, as the JSON object that the caller really gets."""
    return cast(Mapping[str, Any], struct)


def rule_files(folder: FolderView) -> list[str]:
    """The paths of the folder's rule files, relative to it or absolute."""
    return [fields_of(target)["path"] for target in folder["targets"]]


def unfinished(state: Waited) -> list[str]:
    """A message for each stage that a result of `wait` shows to be stuck or late."""
    stuck: dict[str, list[str]] = {}
    for item in state["stuck"]:
        stuck.setdefault(item["problem"], []).append(item["stage"])
    lines = [f"{', '.join(sorted(set(stages)))} stuck: {why}" for why, stages in stuck.items()]
    if stage := state["stage"]:
        waiting = f"{state['backlog']} events wait"
        why = waiting if state["served"] else "no process serves it, or no dispatcher runs"
        lines.append(f"the {stage} stage is not done ({why})")
    return lines


@contextmanager
def session(args: Namespace, workers: int = 1) -> Iterator[Session]:
    """The stack that the environment names, or else the embedded one, started if need be."""
    stack = Session(args.project)

    def drain() -> None:
        with suppress(Unavailable):  # what is left is in Redis, and the next start goes on with it
            stack.wait_and_report(everything=True)

    has_spooled = paths.is_embedded() and spool.pending()
    with control.using(drain, workers) if paths.is_embedded() else nullcontext():
        if has_spooled:  # what was published while the stack was down belongs in the answer
            stack.wait(SPOOL_SECONDS, stages=["count", "archive"])
        yield stack
