"""`thrice export`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from thrice.pipeline.examples.finetune import conversation, unfit
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, remark
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.curation import StoredExample


def export(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "form",
        choices=("finetune", "seeds"),
        help="chat conversations to fine-tune on, or what `thrice seed` loads",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: standard output"
    )

    def run(args: Namespace) -> None:
        with session(args) as stack:
            stack.wait_and_report()
            examples: list[StoredExample] = stack.pages("all_examples")
        served = [item for item in examples if item["served"]]
        stated = [item for item in served if not item["inferred"]]
        rows, skipped = _rows(stated, args.form)
        skipped += Counter({"having no stated outcome": len(served) - len(stated)})
        lines = (json.dumps(row) + "\n" for row in rows)
        if args.output:
            with args.output.open("w") as file:
                file.writelines(lines)
        if args.json:
            emit({"exported": len(rows), "skipped": skipped} if args.output else rows)
        elif not args.output:
            sys.stdout.writelines(lines)
        left_out = "".join(f"; {count} left out for {why}" for why, count in skipped.items())
        remark(f"{len(rows)} exported{left_out}.")

    return run


def _rows(examples: list[StoredExample], form: str) -> tuple[list[object], Counter[str]]:
    if form == "seeds":
        return [{key: e[key] for key in ("goal", "plan", "steps")} for e in examples], Counter()
    rows: list[object] = [conversation(example) for example in examples if not unfit(example)]
    return rows, Counter(filter(None, map(unfit, examples)))
