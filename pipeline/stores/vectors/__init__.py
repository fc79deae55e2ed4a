"""Qdrant, embedded or as a server, behind one interface. Every call stays within one project."""

import uuid
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from thrice.pipeline.embedder import Vector

LAYOUT = 2
"""The version of the payloads. Raising it has every collection filled again."""

Payload = dict[str, Any]
Where = Mapping[str, Sequence[str]]
"""For each keyword field, the values of which a point must have at least one."""


class Collection(NamedTuple):
    name: str
    vectors: Mapping[str, int]
    """Named vectors and their sizes. A point may lack any of them."""
    keywords: tuple[str, ...] = ()
    """Payload fields that filters may name, besides `project`."""
    dot: bool = False
    """Score by dot product, not by cosine."""


class CollectionOwner(NamedTuple):
    """Which stack a collection belongs to, and what made it. The first release left it empty."""

    identity: str = ""
    origin: str = ""
    """The model, and the layout of the payloads."""
    position: int = 0
    """The archive's position when this was last written."""


class Point(NamedTuple):
    key: str
    """Unique within its project and collection."""
    vectors: dict[str, Vector]
    payload: Payload


class Hit(NamedTuple):
    key: str
    score: float
    payload: Payload


class Vectors(Protocol):
    """Payloads gain the fields `project` and `key`. An unreachable server raises `Unavailable`."""

    url: str
    """The server's address. Empty for Qdrant Edge."""

    def stamp(self, collection: Collection) -> CollectionOwner | None:
        """None if the collection does not exist."""

    def set_stamp(self, collection: Collection, stamp: CollectionOwner) -> None: ...

    def create(self, collection: Collection, stamp: CollectionOwner) -> None: ...

    def drop(self, collection: Collection) -> None: ...

    def upsert(self, collection: Collection, project: str, points: Sequence[Point]) -> None: ...

    def set_payload(self, collection: Collection, project: str, key: str, fields: Payload) -> None:
        """Change some fields of a point, if it exists. Qdrant drops a field that is set to None."""

    def delete(self, collection: Collection, project: str, where: Where | None = None) -> None:
        """Delete the project's points that match, as in `{"key": keys}`, or all of them."""

    def get(
        self, collection: Collection, project: str, keys: Sequence[str], vectors: bool = False
    ) -> dict[str, Point]: ...

    def search(
        self,
        collection: Collection,
        project: str,
        using: str,
        vector: Vector,
        limit: int,
        where: Where | None = None,
        min_score: float | None = None,
    ) -> list[Hit]:
        """The nearest points, exactly, best first."""

    def find(self, collection: Collection, project: str, where: Where, limit: int) -> list[Point]:
        """Points that match, in no particular order and without vectors."""

    def close(self) -> None: ...


def point_id(project: str, key: str) -> str:
    return str(uuid.UUID(bytes=blake2b(f"{project}\0{key}".encode(), digest_size=16).digest()))


def origin(model: str) -> str:
    return f"{model}/{LAYOUT}"


def open_vectors(url: str, api_key: str, folder: Path) -> Vectors:
    """The server at `url`, or if that is empty Qdrant Edge in `folder`."""
    if url:
        from thrice.pipeline.stores.vectors.server import ServerVectors

        return ServerVectors.at(url, api_key)
    from thrice.pipeline.stores.vectors.edge import EdgeVectors

    return EdgeVectors(folder)
