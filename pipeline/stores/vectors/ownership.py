"""Keeping Qdrant's collections in step with this archive, without touching another stack's."""

from collections.abc import Callable

import structlog

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.model.ids import digest
from thrice.pipeline.stores.archive import Archive
from thrice.pipeline.stores.vectors import Collection, CollectionOwner, Vectors, origin

log = structlog.get_logger()


def ensure(
    vectors: Vectors,
    archive: Archive,
    collection: Collection,
    model: str,
    refill: Callable[[], None],
) -> None:
    """Call `refill` and create the collection, if it is missing, stale or another model's."""
    identity, position, _ = archive.stamp.read()
    found, noted = _own_stamp(vectors, archive, collection), archive.collections.origins()
    place, _, reached = noted.get(collection.name, "").partition(":")
    is_current = (
        found is not None
        and (found.identity, found.origin) == (identity, origin(model))
        and place == digest(vectors.url)
        and found.position >= int(reached or 0)
    )
    stamp = CollectionOwner(identity, origin(model), position)
    if not is_current:
        if place:
            log.warning("indexing again", collection=collection.name)
        archive.collections.note(collection.name, "")
        refill()
        vectors.drop(collection)
        vectors.create(collection, stamp)
    elif found != stamp and vectors.url:
        vectors.set_stamp(collection, stamp)
    else:
        return
    archive.collections.note(collection.name, f"{digest(vectors.url)}:{position}")


def drop(vectors: Vectors, archive: Archive, name: str) -> None:
    """Drop a collection, unless it is another stack's."""
    _own_stamp(vectors, archive, Collection(name, {}))
    vectors.drop(Collection(name, {}))


def _own_stamp(
    vectors: Vectors, archive: Archive, collection: Collection
) -> CollectionOwner | None:
    """A collection's stamp, refusing another stack's. Qdrant Edge's are always this stack's."""
    found = vectors.stamp(collection)
    if found is None or not vectors.url or found.identity == archive.stamp.read().identity:
        return found
    if not found.identity and collection.name in archive.collections.origins():
        return found
    raise InvalidRequest(
        f"the collection {collection.name} at THRICE_QDRANT_URL belongs to another stack. Give "
        "each stack a Qdrant of its own; if the other is gone, run `thrice reindex --take-over`"
    )
