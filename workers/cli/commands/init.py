"""`thrice init` and `thrice uninstall`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import chdir
from pathlib import Path

from thrice.producers.environment import paths
from thrice.producers.environment.project import checkout, worktree
from thrice.producers.hooks import main as hook
from thrice.workers.cli.dispatch import Run, WrongUsage
from thrice.workers.cli.install import known_agents, openclaw
from thrice.workers.cli.install.changes import Plan
from thrice.workers.cli.install.known_agents import Scope, Setup
from thrice.workers.cli.output import emit, remark, say
from thrice.workers.cli.session import session
from thrice.workers.config import given_settings

_NEXT_STEPS = {
    "codex": "Codex skips a new hook until you trust it: open Codex here and type /hooks.",
    "cursor": "Cursor may ask you to enable the MCP server `thrice`.",
    "copilot": "Copilot CLI runs a repository's hooks only once you have trusted the folder.",
    "gemini": "Gemini CLI warns of a new hook once, and runs it only in a folder that you trust.",
}


def init(parser: ArgumentParser) -> Run:
    _add_options(parser, "default: those that this folder uses")
    parser.add_argument("--shared", action="store_true", help="use the settings kept in git")

    def run(args: Namespace) -> int:
        if args.everywhere and args.shared:
            raise WrongUsage("choose --global or --shared")
        scope: Scope = "global" if args.everywhere else "shared" if args.shared else "personal"
        setup = _setup(args, scope)
        found = known_agents.installed() if args.everywhere else known_agents.used_in(setup.folder)
        if not (agents := list(dict.fromkeys(args.agents or found))):
            raise WrongUsage("no agent has settings in the home folder; name one with --agent")
        plan = Plan()
        entries = [entry for agent in agents for entry in setup.entries(agent)]
        plan.add(entries)
        if not args.everywhere:
            names = known_agents.missing_rule_files(checkout(), agents)
            if names and "target_file" not in given_settings(checkout()).values:
                for name in names:
                    plan.create(checkout() / name)
            plan.hide_from_git(setup.folder, [entry.path for entry in entries if args.shared])
        _finish(plan, args, agents)
        if not args.dry_run and (folder := _folder_for_rules(args, agents)):
            with chdir(folder), session(args) as stack:
                stack.attach()
        if plan.changes and not args.dry_run:
            for agent in sorted(_NEXT_STEPS.keys() & agents):
                remark(_NEXT_STEPS[agent])
            if agents == [known_agents.OTHER]:
                remark(
                    "No agent with hooks was found, so AGENTS.md says how to ask and report. "
                    f"For hooks, add --agent with one of {', '.join(hook.AGENTS)}."
                )
            else:
                remark("New conversations are connected. `thrice doctor` checks every stage.")
        return 1 if plan.problems else 0

    return run


def uninstall(parser: ArgumentParser) -> Run:
    _add_options(parser, "default: all")

    def run(args: Namespace) -> int:
        scopes: list[Scope] = ["global"] if args.everywhere else ["personal", "shared"]
        agents = args.agents or list(known_agents.AGENTS)
        plan = Plan()
        for scope in scopes:
            setup = _setup(args, scope)
            plan.remove(entry for agent in agents for entry in setup.entries(agent))
        whole_folder = not (args.everywhere or args.agents)
        if whole_folder:
            plan.discard_empty(checkout() / name for name in known_agents.RULE_FILES)
        if not args.everywhere:
            plan.hide_from_git(setup.folder)
        _finish(plan, args, agents)
        if plan.changes and not (args.dry_run or paths.service_url()):
            if (whole_folder or args.everywhere) and (folder := _folder_for_rules(args, agents)):
                with chdir(folder), session(args) as stack:
                    stack.call("detach", path=str(checkout()))
                remark(f"{folder} is detached. Its rules stay, and so does {paths.home()}.")
            if paths.is_embedded():
                remark("If thrice is still running, `thrice down` stops it.")
        return 1 if plan.problems else 0

    return run


def _folder_for_rules(args: Namespace, agents: list[str]) -> Path | None:
    """OpenClaw has no hook to bring it rules, so its workspace is attached even by `--global`."""
    if not args.everywhere:
        return worktree()
    started = "openclaw" in agents and (openclaw.workspace() / "AGENTS.md").exists()
    return openclaw.workspace() if started else None


def _add_options(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--agent", action="append", dest="agents", choices=known_agents.AGENTS, help=default
    )
    parser.add_argument("--dry-run", action="store_true", help="show the changes and make none")
    parser.add_argument(
        "--global", action="store_true", dest="everywhere", help="for all of your folders"
    )


def _setup(args: Namespace, scope: Scope) -> Setup:
    folder = worktree()
    if scope != "global" and folder in (Path.home().resolve(), Path(folder.anchor)):
        raise WrongUsage("run this in a project's folder, or add --global")
    options = ("--project", args.project) if args.project else ()
    return Setup(folder, scope, ("thrice",) if scope == "shared" else _program(), options)


def _program() -> tuple[str, ...]:
    """The command that starts thrice, by its full path: a desktop agent lacks the shell's PATH."""
    if os.path.basename(sys.argv[0]) == "thrice":
        return (os.path.abspath(sys.argv[0]),)
    return (sys.executable, "-P", "-m", "thrice.workers")


def _finish(plan: Plan, args: Namespace, agents: list[str]) -> None:
    if not args.dry_run:
        plan.apply()
    for path, problem in plan.problems.items():
        remark(f"thrice: {path} was left alone: {problem}")
    changes = [{"path": str(c.path), "action": c.action, "diff": c.diff} for c in plan.changes]
    if args.json:
        problems = [{"path": str(path), "problem": why} for path, why in plan.problems.items()]
        emit({"agents": agents, "dry_run": args.dry_run, "changes": changes, "problems": problems})
        return
    for change in plan.changes:
        verb = f"Would have {change.action}" if args.dry_run else change.action.capitalize()
        say(f"{verb} {change.path}" + "".join(f"\n  {note}" for note in change.notes))
        if args.dry_run and change.after:
            say("\n".join(f"  {line}" for line in change.diff))
    if not plan.changes and not plan.problems:
        remark("Nothing to change.")
