"""What waits for a person's decision, each with the words that it rests on."""

from typing import Any

from msgspec import json

from thrice.pipeline.model.pattern import Pattern
from thrice.producers.events import cut
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up

QUOTES = 3
OPEN_PROBLEMS = 20
_RECORDS = 30
_KEPT_LINES = "kept lines"


def queue(keeper: Keeper, project: str) -> dict[str, Any]:
    """Held rules and open problems, and the ids of stale lines that a person chose to keep."""
    catch_up(keeper, project)
    store = keeper.project(project)
    held = {id: rule for id, rule in store.rules().items() if rule.status == "held"}
    items = [
        {"kind": "suggestion" if held[id].suggested else "held rule", "id": held[id].id}
        | {"text": held[id].text, "count": held[id].count, "why": held[id].why}
        | {"quotes": _quotes(keeper, pattern)}
        for id, pattern in store.patterns(held).items()
    ]
    items += (
        {"kind": "open problem", "id": each.id, "text": each.text, "count": each.count}
        | {"why": each.why, "quotes": _quotes(keeper, each)}
        for each in keeper.archive.browse.patterns(project, OPEN_PROBLEMS, reason="no_remedy")
    )
    return {"items": items, "kept_lines": _kept_lines(keeper, project)}


def keep_line(keeper: Keeper, project: str, id: str) -> None:
    kept = [*_kept_lines(keeper, project)[-999:], id[:40]]
    keeper.archive.set_mark(project, _KEPT_LINES, json.encode(kept))


def _kept_lines(keeper: Keeper, project: str) -> list[str]:
    return json.decode(keeper.archive.mark(project, _KEPT_LINES) or b"[]", type=list[str])


def _quotes(keeper: Keeper, pattern: Pattern) -> list[str]:
    """From different conversations, and in different words as far as there are any."""
    texts = [each.text for each in reversed(pattern.quotes)]
    if not pattern.origin:
        fingerprints = [variant.fingerprint for variant in pattern.variants]
        records = keeper.archive.records.of(pattern.project, fingerprints, _RECORDS)
        for record in {record.run: record for record in reversed(records)}.values():
            call = f"{cut(record.action, 100)} → " if record.action else ""
            texts.append(call + cut(record.cause, 200))
    different = sorted(dict.fromkeys(filter(None, texts)), key=lambda text: len(text) > 120)
    return (different if len(different) > 1 else [each for each in texts if each][:2])[:QUOTES]
