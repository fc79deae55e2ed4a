"""Qdrant Edge: the engine as a library, with one folder for each collection.

Edge admits one process. No HNSW index is built: building freezes the process, and an exact search
of one project's points is quick enough.
"""

import json
import shutil
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import qdrant_edge as q
import structlog

from thrice.pipeline.embedder import Vector
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.vectors import (
    Collection,
    CollectionOwner,
    Hit,
    Payload,
    Point,
    Where,
    point_id,
)

FORMAT = 1
FLUSH_POINTS = 10_000
"""Only a flush shortens Edge's write-ahead log, and one is slow, so it follows this many writes."""

_STAMP = "thrice-stamp"

log = structlog.get_logger()


class EdgeVectors:
    url = ""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shards: dict[str, q.EdgeShard] = {}
        self._unflushed: Counter[str] = Counter()
        self._opening = threading.RLock()

    def stamp(self, collection: Collection) -> CollectionOwner | None:
        """None also if the collection is damaged, or its creation was cut short."""
        path = self._format(collection)
        found = int(path.read_text() or 0) if path.exists() else 0
        if found > FORMAT:
            raise InvalidRequest(
                f"{path.parent} has format {found}, and this release reads up to {FORMAT}; "
                "upgrade thrice"
            )
        if found < FORMAT:
            return None
        try:
            self._shard(collection)
        except Exception as error:  # Edge raises plain `Exception`
            log.warning("damaged", collection=collection.name, error=str(error))
            return None
        with suppress(FileNotFoundError, ValueError):
            return CollectionOwner(*json.loads(path.with_name(_STAMP).read_text()))
        return CollectionOwner()

    def set_stamp(self, collection: Collection, stamp: CollectionOwner) -> None:
        self._format(collection).with_name(_STAMP).write_text(json.dumps(stamp))

    def create(self, collection: Collection, stamp: CollectionOwner) -> None:
        distance = q.Distance.Dot if collection.dot else q.Distance.Cosine
        sizes = collection.vectors.items()
        config = q.EdgeConfig(
            vectors={name: q.EdgeVectorParams(size, distance) for name, size in sizes},
            max_search_threads=1,
        )
        with self._opening:
            self.drop(collection)
            path = self._folder / collection.name
            path.mkdir(parents=True)
            shard = self._shards[collection.name] = q.EdgeShard.create(str(path), config)
            for field in ("project", *collection.keywords):
                shard.update(
                    q.UpdateOperation.create_field_index(field, q.PayloadSchemaType.Keyword)
                )
            self.set_stamp(collection, stamp)
            self._format(collection).write_text(str(FORMAT))

    def drop(self, collection: Collection) -> None:
        with self._opening:
            self._format(collection).unlink(missing_ok=True)
            if shard := self._shards.pop(collection.name, None):
                shard.close()
            shutil.rmtree(self._folder / collection.name, ignore_errors=True)

    def upsert(self, collection: Collection, project: str, points: Sequence[Point]) -> None:
        made = [
            q.Point(
                point_id(project, key), dict(vectors), payload | {"project": project, "key": key}
            )
            for key, vectors, payload in points
        ]
        if made:
            self._update(collection, q.UpdateOperation.upsert_points(made), len(made))

    def set_payload(self, collection: Collection, project: str, key: str, fields: Payload) -> None:
        only = _filter(project, {"key": [key]})
        self._update(collection, q.UpdateOperation.set_payload_by_filter(only, fields))

    def delete(self, collection: Collection, project: str, where: Where | None = None) -> None:
        operation = q.UpdateOperation.delete_points_by_filter(_filter(project, where))
        self._update(collection, operation)

    def get(
        self, collection: Collection, project: str, keys: Sequence[str], vectors: bool = False
    ) -> dict[str, Point]:
        ids: list[Any] = [point_id(project, key) for key in keys]
        points = map(_point, self._shard(collection).retrieve(ids, True, vectors))
        return {point.key: point for point in points}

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
        request = q.QueryRequest(
            limit,
            query=q.Query.Nearest(vector, using=using),
            filter=_filter(project, where),
            with_payload=True,
            score_threshold=min_score,
        )
        found: list[Any] = self._shard(collection).query(request)
        return [Hit(hit.payload["key"], hit.score, hit.payload) for hit in found]

    def find(self, collection: Collection, project: str, where: Where, limit: int) -> list[Point]:
        request = q.ScrollRequest(
            limit=limit, filter=_filter(project, where), with_payload=True, with_vector=False
        )
        return [_point(record) for record in self._shard(collection).scroll(request)[0]]

    def close(self) -> None:
        with self._opening:
            while self._shards:
                self._shards.popitem()[1].close()

    def _update(self, collection: Collection, change: q.UpdateOperation, points: int = 1) -> None:
        shard = self._shard(collection)
        shard.update(change)
        self._unflushed[collection.name] += points
        if self._unflushed[collection.name] >= FLUSH_POINTS:
            self._unflushed[collection.name] = 0
            shard.flush()

    def _shard(self, collection: Collection) -> q.EdgeShard:
        with self._opening:
            if collection.name not in self._shards:
                path = self._folder / collection.name
                self._shards[collection.name] = q.EdgeShard.load(str(path))
            return self._shards[collection.name]

    def _format(self, collection: Collection) -> Path:
        return self._folder / collection.name / "thrice-format"


def _filter(project: str, where: Where | None) -> q.Filter:
    must: list[Any] = [q.FieldCondition("project", match=q.MatchValue(project))]
    for field, values in (where or {}).items():
        if field == "key":
            must.append(q.HasIdCondition({point_id(project, key) for key in values}))
        else:
            must.append(q.FieldCondition(field, match=q.MatchAny(list(values))))
    return q.Filter(must=must)


def _point(record: Any) -> Point:
    return Point(record.payload["key"], record.vector or {}, record.payload)
