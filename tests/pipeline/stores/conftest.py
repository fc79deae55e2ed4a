import subprocess

import pytest

from tests.harness import eventually
from thrice.pipeline.stores.redis.connection import connect
from thrice.workers.runtime.stack import locks, redis_server


@pytest.fixture
def redis():
    """A Redis with no roles at work on it."""
    locks.prepare()
    client = connect()

    def answers():
        try:
            return client.ping()
        except Exception:
            return False

    with subprocess.Popen(redis_server.command()) as server:
        try:
            eventually(answers)
            yield client
        finally:
            server.kill()
