import pytest

from tests.producers.servers import BareRedis
from thrice.producers import Client


@pytest.fixture(scope="module")
def server():
    with BareRedis() as server:
        yield server.start()


@pytest.fixture
def client(server, tmp_path, monkeypatch):
    monkeypatch.setenv("THRICE_HOME", str(tmp_path))
    server.redis.flushall()
    with Client("shop", url=server.url) as client:
        yield client


@pytest.fixture
def published(client, server):
    """What has reached Redis, in the order of each episode."""

    def published(kind=None):
        assert client.flush()
        return [event for event in server.events() if kind in (None, event["kind"])]

    return published
