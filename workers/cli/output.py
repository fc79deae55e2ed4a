"""Printing for commands. Control characters in users' text are replaced."""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LONG_TABLE = 300

has_emitted: ContextVar[bool] = ContextVar("has_emitted", default=False)


def printable(text: object) -> str:
    """Replace the characters that could move the cursor, recolour or reorder the text."""
    return _CONTROLS.sub("\ufffd", str(text))


def emit(value: object) -> None:
    """Print the result of a command that was given `--json`."""
    has_emitted.set(True)
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


def say(text: str) -> None:
    """Print a result, on standard output."""
    print(printable(text))


def remark(text: str) -> None:
    """Print a message about the command, on standard error."""
    print(printable(text), file=sys.stderr)


def some(count: int, noun: str) -> str:
    """A count with its noun, such as "1 rule" or "1,200 rules"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def one_line(text: str, limit: int = 160) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def table(rows: Sequence[Mapping[str, Any]], columns: Sequence[str], empty: str) -> None:
    """Print the rows, or the message `empty` if there are none. The last column wraps."""
    if not rows:
        remark(empty)
        return
    cells = [[_cell(row[column]) for column in columns] for row in rows]
    if not sys.stdout.isatty() or len(rows) > _LONG_TABLE:
        cells.insert(0, [column.replace("_", " ").upper() for column in columns])
        widths = [max(len(row[at]) for row in cells) for at in range(len(columns) - 1)]
        for row in cells:
            print(*map(str.ljust, row, widths), row[-1], sep="  ")
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, header_style="bold")
    for column in columns:
        grid.add_column(column.replace("_", " "), no_wrap=column != columns[-1], overflow="fold")
    for row in cells:
        grid.add_row(*map(Text, row))
    Console(width=shutil.get_terminal_size().columns).print(grid)


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """A bar on a terminal. Yields a function that takes `advance`, `completed` or `description`."""
    if not sys.stderr.isatty():
        yield lambda **_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda **changes: bar.update(task, **changes)


def _cell(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {None: "-", True: "yes", False: "no"}[value]
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ", ".join(map(_cell, value))
    return printable(" ".join(str(value).split()))
