"""`thrice rules pull`: writing the rule files of a checkout that the keeper cannot reach."""

import os
import socket
import time
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import convert, to_builtins

from thrice.pipeline.files.rule_files import checkout
from thrice.pipeline.files.rule_files.checkout import Update
from thrice.pipeline.files.rule_files.compose import Wanted
from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.model.settings import Folder
from thrice.pipeline.settings_merge import folder_for
from thrice.producers.environment.project import worktree
from thrice.workers.cli.output import emit, remark, say
from thrice.workers.cli.session import Session, session
from thrice.workers.config import given_settings

WATCH_SECONDS = 1.0
_ROUNDS = 5


def pull(args: Namespace) -> int:
    root = worktree()
    if root in (Path.home().resolve(), Path(root.anchor)) and not args.target:
        raise InvalidRequest(f"{root} is not a checkout; run this in one, or give --target")
    folder = folder_at(root, target_flags(args))
    with session(args) as stack:
        if args.watch:
            _watch(stack, folder)
        result = pull_into(stack, folder, check=args.check)
    behind = [*result.changed, *result.pending_edits] if args.check else []
    if args.json:
        files = [str(path) for path in behind or result.changed]
        emit(
            {"current": not (behind or result.untouched), "files": files, "notices": result.notices}
        )
    for line in _messages(result, args.check) or ["The rule files are current."]:
        (remark if args.json else say)(line)
    return 1 if behind or result.untouched else 0


def target_flags(args: Namespace) -> dict[str, Any]:
    return {"target_file": args.target and os.path.abspath(args.target), "format": args.format}


def folder_at(root: Path, flags: Mapping[str, Any]) -> Folder:
    return folder_for(root, given_settings(root, flags))


def pull_into(stack: Session, folder: Folder, check: bool = False) -> Update:
    """Send the folder's manual edits, then write the rules. With `check`, only compare."""
    for _ in range(_ROUNDS):
        if not os.path.isdir(folder.path):
            raise InvalidRequest(f"{folder.path} is gone")
        result = checkout.update(folder, convert(stack.call("rules.wanted"), Wanted), dry_run=check)
        if check or not result.pending_edits:
            return result
        for path, changes in result.pending_edits.items():
            source = f"{socket.gethostname()}:{path}"
            try:
                stack.call("rules.hear", changes=to_builtins(changes), source=source)
            except InvalidRequest as error:
                raise InvalidRequest(
                    f"{path} has hand edits that cannot be sent: {error}"
                ) from None
            remark(f"Sent what was changed by hand in {path}.")
    raise Unavailable("the rule files keep changing; try again")


def _watch(stack: Session, folder: Folder) -> None:
    """Pull repeatedly, also through outages. A message that persists is printed once."""
    printed: list[str] = []
    while True:
        try:
            result = pull_into(stack, folder)
            lines, persistent = _messages(result, check=False), result.notices
        except (Unavailable, InvalidRequest) as error:
            if not os.path.isdir(folder.path):
                raise
            lines = persistent = [f"thrice: {error}"]
        for line in lines:
            if line not in printed:
                remark(line)
        printed = persistent
        time.sleep(WATCH_SECONDS)


def _messages(result: Update, check: bool) -> list[str]:
    lines = [f"{path} is behind." if check else f"Wrote {path}." for path in result.changed]
    lines += [f"{path} has changes by hand that were not sent." for path in result.pending_edits]
    return lines + result.notices
