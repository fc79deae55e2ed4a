"""Calling an operation that may ask for confirmation first."""

from argparse import ArgumentParser
from typing import Any

from thrice.pipeline.model.errors import InvalidRequest
from thrice.workers.cli import keyboard
from thrice.workers.cli.output import remark
from thrice.workers.cli.session import Session


def add_yes(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="go on after a warning, unasked")


def after_warning(stack: Session, operation: str, confirmed: bool, /, **args: Any) -> Any:
    """Call the operation. If it warns, print the warning and, at a terminal, ask to go on."""
    result = stack.call(operation, **args, ask=True)
    if not (isinstance(result, dict) and "warning" in result):
        return result
    remark(f"Warning: {result['warning']}")
    if (
        not confirmed
        and keyboard.is_interactive()
        and keyboard.key("Go on? [y/n]", "yn", "n") == "n"
    ):
        raise InvalidRequest("nothing was changed")
    return stack.call(operation, **args)


def not_written(why: str) -> str:
    return f"Not written, because {why.rstrip('.')}."
