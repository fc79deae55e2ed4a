"""Stream entries that could not be taken. Each is kept redacted, with the reason."""

from typing import Annotated, Literal, TypedDict, cast

from msgspec import Meta

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.redis import dead_letters
from thrice.producers.events import BadEvent, clean, clean_text
from thrice.producers.events.codec import encode, parse
from thrice.workers.context import Context
from thrice.workers.operations.listings import iso
from thrice.workers.operations.results import Page

PAGE = 200


class DeadLetter(TypedDict):
    id: str
    time: str
    stream: str
    entry: str
    reason: str
    event: str


class ReplayError(TypedDict):
    id: str
    reason: str


class Replayed(TypedDict):
    replayed: int
    refused: int
    errors: list[ReplayError]


class Cleared(TypedDict):
    cleared: int


def every(
    context: Context,
    project: str,
    after: Annotated[str, Meta(pattern=r"^[0-9]{1,15}-[0-9]{1,15}$")] | Literal[0] = 0,
) -> Page[DeadLetter, str]:
    """Oldest first. `next` is the `after` of the next page, or None."""
    found = dead_letters.page(context.redis, str(after), PAGE)
    items = [_letter(id, fields) for id, fields in found.items()]
    return {"items": items, "next": items[-1]["id"] if len(items) == PAGE else None}


def replay(context: Context, project: str, ids: list[str] | None = None) -> Replayed:
    """Publish again those that this release can take. The rest stay, and are named."""
    replayed = 0
    errors: list[ReplayError] = []
    for letter in _chosen(context, ids):
        try:
            stream, entry = encode(clean(parse(letter["event"])))
        except BadEvent as error:
            errors.append({"id": letter["id"], "reason": str(error)})
            continue
        dead_letters.republish(context.redis, letter["id"], stream, entry)
        replayed += 1
    return {"replayed": replayed, "refused": len(errors), "errors": errors}


def clear(context: Context, project: str, ids: list[str] | None = None) -> Cleared:
    found = [letter["id"] for letter in _chosen(context, ids)]
    return {"cleared": dead_letters.delete(context.redis, found)}


def _chosen(context: Context, ids: list[str] | None) -> list[DeadLetter]:
    letters = dead_letters.every(context.redis)
    if unknown := set(ids or ()) - letters.keys():
        raise InvalidRequest(f"there is no dead letter {clean_text(min(unknown), 60)!r}")
    return [_letter(id, fields) for id, fields in letters.items() if not ids or id in ids]


def _letter(id: str, fields: dict[str, str]) -> DeadLetter:
    time = iso(int(id.partition("-")[0]) / 1000)
    return cast(DeadLetter, {"id": id, "time": time, **fields})
