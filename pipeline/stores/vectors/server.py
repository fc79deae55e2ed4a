"""A Qdrant server, through qdrant-client. Projects share collections, as tenants."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException

from thrice.pipeline.embedder import Vector
from thrice.pipeline.model.errors import InvalidRequest, Unavailable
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
TIMEOUT_SECONDS = 5
COLLECTION_SECONDS = 30
"""Making or dropping a collection waits for the disk, and in a cluster for consensus."""


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (ApiException, QdrantException) as error:  # the second is how a 429 is raised
        reason = " ".join(str(error).split())[:300] or type(error).__name__
        raise Unavailable(f"Qdrant at THRICE_QDRANT_URL cannot be used: {reason}") from None


class ServerVectors:
    def __init__(self, client: QdrantClient, url: str) -> None:
        self._client, self.url = client, url

    @classmethod
    def at(cls, url: str, api_key: str | None) -> Self:
        # Without `port=None`, an https address with no port would be sent to 6333.
        port = None if url.startswith("https:") else 6333
        return cls(
            QdrantClient(
                url=url,
                port=port,
                api_key=api_key or None,
                timeout=TIMEOUT_SECONDS,
                check_compatibility=False,
            ),
            url,
        )

    @_reaching()
    def stamp(self, collection: Collection) -> CollectionOwner | None:
        if not self._client.collection_exists(collection.name):
            return None
        metadata = self._client.get_collection(collection.name).config.metadata or {}
        if (found := metadata.get("thrice_format", FORMAT)) > FORMAT:
            raise InvalidRequest(
                f"the Qdrant collection {collection.name} has format {found}, and this release "
                f"reads up to {FORMAT}; upgrade thrice"
            )
        return CollectionOwner(*metadata.get("thrice_stamp", ()))

    @_reaching()
    def set_stamp(self, collection: Collection, stamp: CollectionOwner) -> None:
        self._client.update_collection(collection.name, metadata=_metadata(stamp))

    @_reaching()
    def create(self, collection: Collection, stamp: CollectionOwner) -> None:
        distance = models.Distance.DOT if collection.dot else models.Distance.COSINE
        vectors = {
            name: models.VectorParams(size=size, distance=distance)
            for name, size in collection.vectors.items()
        }
        self._client.create_collection(
            collection.name,
            vectors,
            # No search spans projects, so each gets a graph of its own and the whole gets none.
            hnsw_config=models.HnswConfigDiff(m=0, payload_m=16),
            metadata=_metadata(stamp),
            timeout=COLLECTION_SECONDS,
        )
        for field in ("project", *collection.keywords):
            index = models.KeywordIndexParams(
                type=models.KeywordIndexType.KEYWORD, is_tenant=field == "project"
            )
            self._client.create_payload_index(collection.name, field, index)

    @_reaching()
    def drop(self, collection: Collection) -> None:
        self._client.delete_collection(collection.name, timeout=COLLECTION_SECONDS)

    @_reaching()
    def upsert(self, collection: Collection, project: str, points: Sequence[Point]) -> None:
        made = [
            models.PointStruct(
                id=point_id(project, key),
                vector=dict(vectors),
                payload=payload | {"project": project, "key": key},
            )
            for key, vectors, payload in points
        ]
        if made:
            self._client.upsert(collection.name, made)

    @_reaching()
    def set_payload(self, collection: Collection, project: str, key: str, fields: Payload) -> None:
        self._client.set_payload(collection.name, fields, _filter(project, {"key": [key]}))

    @_reaching()
    def delete(self, collection: Collection, project: str, where: Where | None = None) -> None:
        self._client.delete(collection.name, _filter(project, where))

    @_reaching()
    def get(
        self, collection: Collection, project: str, keys: Sequence[str], vectors: bool = False
    ) -> dict[str, Point]:
        ids = [point_id(project, key) for key in keys]
        points = map(_point, self._client.retrieve(collection.name, ids, with_vectors=vectors))
        return {point.key: point for point in points}

    @_reaching()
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
        found: list[Any] = self._client.query_points(
            collection.name,
            vector,
            using=using,
            query_filter=_filter(project, where),
            search_params=models.SearchParams(exact=True),
            limit=limit,
            score_threshold=min_score,
        ).points
        return [Hit(hit.payload["key"], hit.score, hit.payload) for hit in found]

    @_reaching()
    def find(self, collection: Collection, project: str, where: Where, limit: int) -> list[Point]:
        records, _ = self._client.scroll(collection.name, _filter(project, where), limit)
        return [_point(record) for record in records]

    def close(self) -> None:
        self._client.close()


def _metadata(stamp: CollectionOwner) -> Payload:
    return {"thrice_format": FORMAT, "thrice_stamp": list(stamp)}


def _filter(project: str, where: Where | None) -> models.Filter:
    must: list[Any] = [models.FieldCondition(key="project", match=models.MatchValue(value=project))]
    for field, values in (where or {}).items():
        if field == "key":
            must.append(models.HasIdCondition(has_id=[point_id(project, key) for key in values]))
        else:
            must.append(models.FieldCondition(key=field, match=models.MatchAny(any=list(values))))
    return models.Filter(must=must)


def _point(record: Any) -> Point:
    return Point(record.payload["key"], record.vector or {}, record.payload)
