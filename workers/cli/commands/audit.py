"""`thrice audit`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import convert, to_builtins

from thrice.pipeline.files.rule_files.own_lines import instruction_files, stale_in
from thrice.pipeline.rules.audit import Contradiction, StaleLine
from thrice.producers.environment.project import worktree
from thrice.workers.cli.commands.pull import folder_at
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, remark, say, some
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.listings import Totals


def audit(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="default: the instruction files of this checkout",
    )
    parser.epilog = "It changes no file."
    return _run


def stale_lines_here(known: list[Contradiction], files: list[Path]) -> list[StaleLine]:
    return stale_in(worktree(), files, known)


def files_here() -> list[Path]:
    root = worktree()
    return instruction_files(root, (target.path for target in folder_at(root, {}).targets))


def _run(args: Namespace) -> None:
    files = args.files or files_here()
    with session(args) as stack:
        known = convert(stack.call("audit"), list[Contradiction])
        totals: Totals = stack.call("totals")
    found = stale_lines_here(known, files)
    if args.json:
        return emit(to_builtins(found))
    for line in found:
        say(f"{line.file}:{line.line}: {line.why}")
        say(f"  - {line.text.strip()}")
        say(
            f"  + {line.replacement.strip()}\n"
            if line.replacement
            else "  No run shows what is right.\n"
        )
    if found:
        remark(f"The runs contradict {some(len(found), 'line')}. Nothing was changed.")
    elif not files:
        remark(f"{worktree()} has no instruction file, such as AGENTS.md or CLAUDE.md.")
    elif not totals["records"]:
        remark(
            f"Project {stack.project} has no failures to go by; `thrice learn` reads its history."
        )
    else:
        remark(f"The runs contradict no line of {', '.join(path.name for path in files)}.")
    return None
