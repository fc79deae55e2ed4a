"""The command line of the one-file hook, for machines on which thrice is not installed."""

import argparse
import json
import os
import shlex
import sys
import time

from thrice.producers.environment import paths
from thrice.producers.environment.project import current_project
from thrice.producers.events import check_project, clean
from thrice.producers.hooks import main as hook
from thrice.producers.hooks.agent_settings import hook_settings
from thrice.producers.transport import Unreachable, connect, spool

_OUTCOMES = {"success": True, "failure": False, "unknown": None}


def main() -> int:
    if paths.is_embedded() and {*sys.argv[1:2]} & {*hook.AGENTS, "flush", "outcome"}:
        print("thrice: set THRICE_URL to the address of a thrice service", file=sys.stderr)
        return 0 if sys.argv[1] in hook.AGENTS else 1
    if sys.argv[1:2] and sys.argv[1] in hook.AGENTS:
        return hook.main(sys.argv[1])
    if sys.argv[1:] == ["resident"]:
        from thrice.producers.hooks.resident import serve

        serve()
        return 0
    parser = _parser()
    args = parser.parse_args()
    if args.command == "settings":
        command = shlex.join([sys.executable, os.path.abspath(sys.argv[0]), args.agent])
        # If the file is gone, Python exits with 2, which to an agent means "block this call".
        print(json.dumps(hook_settings(args.agent, f"{command} || true"), indent=2))
        return 0
    try:
        if args.command == "outcome":
            if not args.episode:
                parser.error("name the episode with --episode or THRICE_EPISODE")
            _spool_outcome(args.project, args.episode, _OUTCOMES[args.result])
        _flush(time.monotonic() + args.timeout)
    except (Unreachable, OSError, ValueError) as error:
        print(f"thrice: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=f"thrice's hook. An agent calls it with its name: {', '.join(hook.AGENTS)}."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    settings = commands.add_parser("settings", help="print the settings that call this file")
    settings.add_argument("agent", choices=hook.AGENTS)
    outcome = commands.add_parser("outcome", help="report how the episode ended, then flush")
    outcome.add_argument("result", choices=_OUTCOMES)
    outcome.add_argument("--episode", default=os.environ.get("THRICE_EPISODE"))
    outcome.add_argument("--project")
    flush = commands.add_parser("flush", help="send what waits on disk; exit 1 if any is left")
    for command in (outcome, flush):
        command.add_argument("--timeout", type=float, default=30, help="seconds to keep trying")
    return parser


def _spool_outcome(project: str | None, episode: str, success: bool | None) -> None:
    project = check_project(project or current_project())
    outcome = {"kind": "outcome", "id": os.urandom(12).hex(), "success": success}
    event = clean(outcome | {"project": project, "episode": episode})
    spool.write([event], spool.folder(project=project))


def _flush(deadline: float) -> None:
    link = connect(timeout=5)
    while True:
        stuck, pause = [], 0.5
        for where in spool.folders():
            try:
                spool.replay(link.send, where)
            except Unreachable as error:
                stuck.append(f"events still wait in {where}: {error}")
                pause = max(pause, error.retry_after or 0)
        if not stuck:
            return
        if time.monotonic() + pause > deadline:
            raise Unreachable("; ".join(stuck))
        time.sleep(pause)


if __name__ == "__main__":
    sys.exit(main())
