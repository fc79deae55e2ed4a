"""`thrice review`: one pass over all that waits for a person, with a key for each decision."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any

from msgspec import convert

from thrice.pipeline.files.rule_files.own_lines import replace_line
from thrice.pipeline.model.errors import Refused
from thrice.pipeline.model.ids import digest
from thrice.pipeline.rules.audit import Contradiction
from thrice.pipeline.rules.lifecycle import tidy
from thrice.producers.hooks import personal
from thrice.producers.project import current_project, worktree
from thrice.workers.cli import keyboard
from thrice.workers.cli.commands.audit import files_here, stale_lines_here
from thrice.workers.cli.commands.rules import standing, user
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, remark, say, some
from thrice.workers.cli.session import Session, session

Item = dict[str, Any]

_KEYS = {
    "a": "[a]ccept",
    "e": "[e]dit",
    "m": "for [m]e only",
    "r": "[r]eject",
    "s": "[s]kip",
    "q": "[q]uit",
}
_DONE = {"a": "accepted", "e": "accepted", "m": "kept for you", "r": "rejected", "s": "skipped"}
_WITHOUT_TERMINAL = (
    "In a terminal, one key decides each. Else use `thrice rules approve|reject|edit ID`, and for "
    "an open problem `thrice patterns promote|ignore ID`."
)


def review(parser: ArgumentParser) -> Run:
    parser.epilog = (
        "It goes through suggestions, held rules, stale lines of your rule files and open "
        "problems, best first. With no terminal it prints them."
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
    """The most frequent first, but open problems last, since they have no remedy to accept."""
    queue = stack.call("queue")
    settled = {*queue["kept_lines"], *(id for _, id in personal.rules(stack.project))}
    items = [item for item in (*_stale_lines(stack), *queue["items"]) if item["id"] not in settled]
    return sorted(items, key=lambda item: (item["kind"] == "open problem", -item["count"]))


def go_through(stack: Session, items: list[Item]) -> None:
    done: Counter[str] = Counter()
    for number, item in enumerate(items, 1):
        _show(item, f"{number}/{len(items)}")
        if (key := _decide(stack, item)) == "q":
            break
        done[_DONE[key]] += 1
    stack.settle()
    say(
        "\n" + (", ".join(f"{n} {what}" for what, n in done.items()) or "Nothing was changed") + "."
    )
    if done["kept for you"]:
        say(f"Yours are in {personal.path(stack.project)}.")
        say("The hooks that `thrice init` installs give them at the start of each conversation.")


def _stale_lines(stack: Session) -> list[Item]:
    known = convert(stack.call("audit"), list[Contradiction])
    is_here = known and (stack.project == current_project() or _is_attached(stack))
    return [
        {"kind": "stale line", "id": digest(each.file, each.text)[:10], "text": each.text}
        | {"count": each.count, "why": each.why, "quotes": each.quotes}
        | {"file": each.file, "line": each.line, "replacement": each.replacement}
        for each in (stale_lines_here(known, files_here()) if is_here else ())
    ]


def _is_attached(stack: Session) -> bool:
    return any(folder["path"] == str(worktree()) for folder in stack.call("folders"))


def _show(item: Item, place: str) -> None:
    unit = "conversation" if item["kind"] == "suggestion" else "run"
    where = f"{item['file']}:{item['line']}" if "file" in item else item["id"]
    say(f"\n{place}  {item['kind'].capitalize()} {where}, {some(item['count'], unit)}")
    if "file" in item:
        say(f"  - {item['text'].strip()}")
        say(
            f"  + {item['replacement'].strip()}"
            if item["replacement"]
            else "  + (no run shows what)"
        )
    else:
        say(f"  {item['text']}")
    say(f"  Why: {item['why'].removeprefix('suggested: ')}")
    for quote in item["quotes"]:
        say(f"    > {' '.join(quote.split())}")


def _decide(stack: Session, item: Item) -> str:
    """Ask until a key has taken effect."""
    keys = "".join(_KEYS)
    if "file" in item:
        keys = keys.replace("m", "").replace("a", "a" if item["replacement"] else "")
    while (
        key := keyboard.key("  " + "  ".join(map(_KEYS.__getitem__, keys)), keys, "q")
    ) not in "sq":
        text = item.get("replacement") or item["text"]
        if key == "e" and not (text := keyboard.line("  Text: ", text)):
            continue
        try:
            say(f"  {_carry_out(stack, item, key, text)}")
            break
        except (Refused, OSError) as error:
            remark(f"  thrice: {error}")
    return key


def _carry_out(stack: Session, item: Item, key: str, text: str) -> str:
    id = item["id"]
    if key == "m":
        personal.add(stack.project, tidy(text), id)
        return "Kept for you alone."
    if "file" in item and key == "r":
        stack.call("queue.keep_line", id=id)
        return "The line stays as it is."
    if "file" in item:
        indent = item["text"][: -len(item["text"].lstrip())]
        replace_line(worktree() / item["file"], item["text"], indent + text.strip())
        return f"Changed {item['file']}."
    if key == "r":
        if item["kind"] == "open problem":
            stack.call("patterns.ignore", id=id)
        else:
            stack.call("rules.reject", rule=id, by=user())
        return "Rejected for good."
    return _accept(stack, item, text)


def _accept(stack: Session, item: Item, text: str) -> str:
    id = item["id"]
    if item["kind"] == "open problem":
        id = stack.call("patterns.promote", id=id)["rule"]["id"]
    if text != item["text"]:
        text = stack.call("rules.edit", rule=id, text=text, by=user())["text"]
    approved = stack.call("rules.approve", rule=id, seen=text, by=user())
    stack.settle(stages=["write"])
    rule = next(each for each in stack.call("rules") if each["id"] == id)
    retired = "".join(
        f" Rule {old} said the opposite and is retired." for old in approved["replaced"]
    )
    return f"Rule {id} is {standing(rule)}.{retired}"
