"""One set of tests holds both Qdrant adapters to the same behaviour."""

import random
import socket
import uuid

import numpy as np
import pytest

from tests.qdrant_http import BINARY, QdrantHttp
from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.stores.vectors import Collection, CollectionOwner, Point
from thrice.pipeline.stores.vectors.edge import EdgeVectors

STAMP = CollectionOwner("stack", "model", 1)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # local mode has no indexes


@pytest.fixture(scope="module")
def server():
    with QdrantHttp() as running:
        yield running


@pytest.fixture(params=["edge", "client"] + ["server"] * bool(BINARY))
def vectors(request, tmp_path):
    if request.param == "edge":
        store = EdgeVectors(tmp_path)
    else:
        from qdrant_client import QdrantClient

        from thrice.pipeline.stores.vectors.server import ServerVectors

        local = request.param == "client"
        url = None if local else request.getfixturevalue("server").url
        store = (
            ServerVectors.at(url, None) if url else ServerVectors(QdrantClient(":memory:"), "local")
        )
    yield store
    store.close()


@pytest.fixture
def things(vectors):
    collection = Collection(f"test_{uuid.uuid4().hex}", {"a": 2, "b": 2}, ("tags",))
    assert not vectors.stamp(collection)
    vectors.create(collection, STAMP)
    vectors.upsert(
        collection,
        "shop",
        [
            Point("east", {"a": [2, 0], "b": [0, 1]}, {"tags": ["x", "y"], "n": 1}),
            Point("north-east", {"a": [1, 1]}, {"tags": ["y"], "n": None}),
            Point("north", {"a": [0, 1]}, {"tags": []}),
        ],
    )
    vectors.upsert(collection, "blog", [Point("east", {"a": [1, 0]}, {"tags": ["x"], "n": 9})])
    yield collection
    vectors.drop(collection)
    assert not vectors.stamp(collection)


def count(vectors, collection, project):
    return len(vectors.search(collection, project, next(iter(collection.vectors)), [1, 0], 99))


def keys(found):
    return [item.key for item in found]


def test_search_gives_the_nearest_first_with_cosines(vectors, things):
    hits = vectors.search(things, "shop", "a", [1, 0], 2)
    assert keys(hits) == ["east", "north-east"]
    assert [hit.score for hit in hits] == pytest.approx([1, 0.5**0.5], abs=1e-5)
    assert hits[0].payload == {"project": "shop", "key": "east", "tags": ["x", "y"], "n": 1}


def test_search_obeys_filters_and_the_least_score(vectors, things):
    assert keys(vectors.search(things, "shop", "a", [0, 1], 9, {"tags": ["x", "z"]})) == ["east"]
    assert keys(vectors.search(things, "shop", "a", [0, 1], 9, {"key": ["east"]})) == ["east"]
    assert keys(vectors.search(things, "shop", "a", [0, 1], 9, min_score=0.9)) == ["north"]
    assert keys(vectors.search(things, "shop", "b", [0, 1], 9)) == ["east"]


def test_an_empty_list_of_values_matches_nothing(vectors, things):
    assert vectors.find(things, "shop", {"tags": []}, 9) == []
    vectors.delete(things, "shop", {"key": []})
    assert count(vectors, things, "shop") == 3


def test_projects_share_nothing(vectors, things):
    assert vectors.get(things, "blog", ["east", "north"])["east"].payload["n"] == 9
    assert vectors.search(things, "other", "a", [1, 0], 9) == []
    vectors.delete(things, "shop")
    assert (count(vectors, things, "shop"), count(vectors, things, "blog")) == (0, 1)


def test_upserting_again_replaces(vectors, things):
    vectors.upsert(things, "shop", [Point("east", {"a": [0, -3]}, {"n": 2})])
    point = vectors.get(things, "shop", ["east"], vectors=True)["east"]
    assert point.payload == {"project": "shop", "key": "east", "n": 2}
    assert point.vectors == {"a": pytest.approx([0, -1])}
    assert count(vectors, things, "shop") == 3


def test_payloads_change_in_part_and_missing_points_are_no_error(vectors, things):
    vectors.set_payload(things, "shop", "east", {"n": 5})
    vectors.set_payload(things, "shop", "west", {"n": 5})
    vectors.delete(things, "shop", {"key": ["north", "west"]})
    found = {point.key: point.payload for point in vectors.find(things, "shop", {"tags": ["y"]}, 9)}
    assert (found["east"]["n"], found["east"]["tags"]) == (5, ["x", "y"])
    assert count(vectors, things, "shop") == len(found) == 2


def test_search_by_dot_product_equals_brute_force(vectors):
    rng = random.Random(7)
    collection = Collection(f"test_{uuid.uuid4().hex}", {"v": 16}, dot=True)
    vectors.create(collection, STAMP)
    rows = np.array([[rng.gauss(0, 1) for _ in range(16)] for _ in range(301)])
    vectors.upsert(
        collection, "p", [Point(str(i), {"v": v.tolist()}, {}) for i, v in enumerate(rows)]
    )
    found = keys(vectors.search(collection, "p", "v", rows[0].tolist(), 10))
    vectors.drop(collection)
    assert found == [str(i) for i in np.argsort(-rows @ rows[0])[:10]]


def test_edge_keeps_its_points_and_refuses_a_newer_format(tmp_path):
    collection = Collection("kept", {"v": 2})
    first = EdgeVectors(tmp_path)
    first.create(collection, STAMP)
    first.upsert(collection, "p", [Point("one", {"v": [1, 0]}, {})])
    first.close()
    second = EdgeVectors(tmp_path)
    assert second.stamp(collection)
    assert count(second, collection, "p") == 1
    second.close()
    (tmp_path / "kept/thrice-format").write_text("99")
    with pytest.raises(InvalidRequest, match="upgrade thrice"):
        EdgeVectors(tmp_path).stamp(collection)


def test_a_damaged_edge_collection_counts_as_missing(tmp_path):
    """As after a power cut. It is then made again from the archive."""
    collection, store = Collection("torn", {"v": 2}), EdgeVectors(tmp_path)
    store.create(collection, STAMP)
    store.close()
    (tmp_path / "torn/edge_config.json").write_text("")
    assert not store.stamp(collection)
    store.create(collection, STAMP)
    assert count(store, collection, "p") == 0
    store.close()


def test_edges_log_stays_short_while_it_runs(tmp_path):
    collection, store = Collection("busy", {"v": 384}), EdgeVectors(tmp_path)
    store.create(collection, STAMP)
    points = [Point(str(n), {"v": [0.1] * 384}, {}) for n in range(100)]
    for _ in range(700):  # about 130 MB
        store.upsert(collection, "p", points)
    assert sum(path.stat().st_blocks * 512 for path in tmp_path.glob("busy/wal/*")) < 80e6
    store.close()


def test_a_server_that_is_away_is_named():
    from thrice.pipeline.stores.vectors.server import ServerVectors

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        away = ServerVectors.at(f"http://127.0.0.1:{closed.getsockname()[1]}", None)
        with pytest.raises(Unavailable, match="Qdrant"):
            away.stamp(Collection("any", {"v": 2}))


def test_a_collection_keeps_its_stamp(vectors, things):
    assert vectors.stamp(things) == STAMP
    vectors.set_stamp(things, STAMP._replace(position=2))
    assert vectors.stamp(things).position == 2
