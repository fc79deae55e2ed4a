"""`thrice status`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from thrice.pipeline.model.errors import Unavailable
from thrice.producers.environment import paths
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, say
from thrice.workers.cli.session import Session
from thrice.workers.runtime.stack import locks

if TYPE_CHECKING:
    from thrice.workers.operations.status import StackStatus

ROLES = ("redis", "dispatcher", "worker", "keeper")
_REVIEW: dict[object, str] = {True: "on: new rules wait for `thrice review`", False: "off"}


def status(parser: ArgumentParser) -> Run:
    def run(args: Namespace) -> int:
        try:
            if paths.is_embedded() and not locks.is_running():
                raise Unavailable("the stack is not running; `thrice up --detach` starts it")
            health: StackStatus = Session(args.project).call("status")
        except Unavailable as error:
            nothing = dict.fromkeys(("redis_url", "url", "backlog", "dead_letters"))
            if args.json:
                emit({"running": False, **nothing, "processes": [], "error": str(error)})
            raise
        report(health, args.json)
        return 1 if _missing(health) or health.get("mismatch") else 0

    return run


def report(health: StackStatus, as_json: bool) -> None:
    if as_json:
        emit(health)
        return
    lines = {
        "Dashboard": health["url"] or "no service is running",
        "Redis": health["redis_url"],
        "Processes": ", ".join(f"{p['role']} {p['pid']}" for p in health["processes"]),
        "Project": health.get("project"),
        "Review mode": _REVIEW.get(health.get("review")),
        "Backlog": f"{health['backlog']} events",
        "Dead letters": health["dead_letters"],
        "Full": health["full"],
        "Mismatch": health.get("mismatch"),
        "Missing": ", ".join(_missing(health)) or None,
    }
    for name, value in lines.items():
        if value is not None:
            say(f"{name:<14}{value}")
    for warning in health["warnings"]:
        say(f"{'Warning':<14}{warning}")
    for notice in health["notices"]:
        say(f"{'Warning':<14}{notice}")
    for item in health.get("relearn", ()):
        command = f"thrice relearn --project {item['project']} --dry-run"
        say(f"{'Suggestion':<14}project {item['project']}: {item['why']}; see `{command}`")
    for stuck in health["problems"]:
        say(f"{'Stuck':<14}{stuck['stage']} of {stuck['project']}: {stuck['problem']}")


def _missing(health: StackStatus) -> list[str]:
    present = {process["role"] for process in health["processes"]}
    return [role for role in ROLES if role not in present]
