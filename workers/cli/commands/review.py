"""`thrice review`: one pass over all that waits for a person, with a key for each decision."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import TYPE_CHECKING

from msgspec import convert

from thrice.pipeline.files.rule_files.own_lines import reword_line
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.rules.audit import Contradiction
from thrice.pipeline.rules.lifecycle import tidy
from thrice.producers.environment.project import current_project, worktree
from thrice.producers.hooks import personal
from thrice.workers.cli import keyboard
from thrice.workers.cli.commands.audit import files_here, stale_lines_here
from thrice.workers.cli.commands.changes import after_warning, not_written
from thrice.workers.cli.commands.rules import user
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, remark, say, some
from thrice.workers.cli.session import Session, session
from thrice.workers.operations.queue_items import Item, in_order, stale_item

if TYPE_CHECKING:
    from thrice.workers.operations.decisions import Decided
    from thrice.workers.operations.projects import FolderView
    from thrice.workers.operations.queue import Queue

_KEYS = {
    "a": "[a]ccept",
    "e": "[e]dit",
    "m": "for [m]e only",
    "r": "[r]eject",
    "s": "[s]kip",
    "q": "[q]uit",
}
_DONE = {"a": "accepted", "e": "accepted", "m": "kept for you", "r": "rejected", "s": "skipped"}
_SIGNS = {"added": "+ ", "withdrawn": "- "}
_WITHOUT_TERMINAL = (
    "In a terminal, one key decides each. Else use `thrice rules approve|reject|edit ID`, and for "
    "an open problem `thrice patterns promote|ignore ID`."
)


def review(parser: ArgumentParser) -> Run:
    parser.epilog = (
        "It goes through suggestions, held rules, new words, stale lines of your rule files and "
        "open problems, best first. With no terminal it prints them."
    )

    def run(args: Namespace) -> None:
        with session(args) as stack:
            stack.wait(5)
            items = waiting(stack)
            if args.json:
                emit(items)
            elif not items:
                remark(f"Nothing in project {stack.project} waits for review.")
            elif keyboard.is_interactive():
                go_through(stack, items)
            else:
                for number, item in enumerate(items, 1):
                    _show(item, f"{number}/{len(items)}")
                remark(f"\n{_WITHOUT_TERMINAL}")

    return run


def waiting(stack: Session) -> list[Item]:
    """The review queue. Stale lines are found here, as the stack may not reach this checkout."""
    queue: Queue = stack.call("review.queue", folders=False)
    hidden = {*queue["kept_lines"], *(id for _, id in personal.rules(stack.project))}
    items = (*_stale_lines(stack), *queue["items"])
    return in_order(item for item in items if item["id"] not in hidden)


def go_through(stack: Session, items: list[Item]) -> None:
    done: Counter[str] = Counter()
    for number, item in enumerate(items, 1):
        _show(item, f"{number}/{len(items)}")
        if (key := _decide(stack, item)) == "q":
            break
        done[_DONE[key]] += 1
        if (key, item["kind"]) == ("a", "relearn"):  # accepting one applies all of them
            break
    stack.wait_and_report()
    say(
        "\n" + (", ".join(f"{n} {what}" for what, n in done.items()) or "Nothing was changed") + "."
    )
    if done["kept for you"]:
        say(f"Yours are in {personal.path(stack.project)}.")
        say("The hooks that `thrice init` installs give them at the start of each conversation.")


def _stale_lines(stack: Session) -> list[Item]:
    known = convert(stack.call("audit"), list[Contradiction])
    is_here = known and (stack.project == current_project() or _is_attached(stack))
    return [stale_item(each) for each in stale_lines_here(known, files_here())] if is_here else []


def _is_attached(stack: Session) -> bool:
    folders: list[FolderView] = stack.call("folders")
    return any(folder["path"] == str(worktree()) for folder in folders)


def _show(item: Item, place: str) -> None:
    where = f"{item['file']}:{item['line']}" if "file" in item else item["id"]
    say(f"\n{place}  {item['kind'].capitalize()} {where}, {some(item['count'], item['unit'])}")
    if "file" in item:
        say(f"  - {item['text'].strip()}")
        say(
            f"  + {item['replacement'].strip()}"
            if item["replacement"]
            else "  + (no run shows what)"
        )
    elif item.get("was"):
        say(f"  - {item['was']}\n  + {item['text']}")
    else:
        say(f"  {_SIGNS.get(item.get('change', ''), '')}{item['text']}")
    say(f"  Why: {item['why'].removeprefix('suggested: ')}")
    for side in ("for", "against"):
        if item[side] and "file" not in item:
            say(f"  {side.capitalize()}: {'; '.join(item[side])}")
    for quote in item["quotes"]:
        say(f"    > {' '.join(quote.split())}")
    if item["warning"]:
        say(f"  Warning, if you accept: {item['warning']}")


def _decide(stack: Session, item: Item) -> str:
    """Ask for a key until a decision succeeds or the item is skipped, and return the key."""
    allowed = {decision[0] for decision in item["decisions"]} | {"s", "q"}
    allowed |= {"m"} if item["kind"] in ("suggestion", "held rule", "open problem") else set()
    keys = "".join(key for key in _KEYS if key in allowed)
    while (
        key := keyboard.key("  " + "  ".join(map(_KEYS.__getitem__, keys)), keys, "q")
    ) not in "sq":
        text = item.get("replacement") or item["text"]
        if key == "e" and not (text := keyboard.line("  Text: ", text)):
            continue
        try:
            say(f"  {_carry_out(stack, item, key, text)}")
            break
        except (InvalidRequest, OSError) as error:
            remark(f"  thrice: {error}")
    return key


def _carry_out(stack: Session, item: Item, key: str, text: str) -> str:
    id = item["id"]
    if key == "m":
        personal.add(stack.project, tidy(text), id)
        return "Kept for you alone."
    if "file" in item and key == "r":
        stack.call("review.keep_line", id=id)
        return "The line stays as it is."
    if "file" in item:
        reword_line(worktree() / item["file"], item["text"], text)
        return f"Changed {item['file']}."
    decision = {
        "kind": item["kind"],
        "id": item["id"],
        "version": item["version"],
        "decision": "reject" if key == "r" else "accept",
        "text": text if key == "e" else "",
        "by": user(),
    }
    if key == "a" and item["warning"]:  # the warning was shown with the item
        result: Decided = stack.call("review.decide", **decision)
    else:
        result = after_warning(stack, "review.decide", False, **decision)
    why = result["not_written"]
    return f"{result['done']} {not_written(why)}" if why else result["done"]
