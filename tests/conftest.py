import os
import subprocess
import uuid

import pytest
from hypothesis import settings

from tests.harness import Stack, eventually, scratch_environment
from thrice.pipeline.stores.redis.connection import connect
from thrice.workers.runtime.stack import locks, redis_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    """No test can reach the real home folder, its agents' settings, or this checkout."""
    wanted = scratch_environment(tmp_path_factory.mktemp("home"))
    for name in os.environ.keys() - wanted.keys():
        monkeypatch.delenv(name)
    for name in ("HOME", "XDG_CACHE_HOME", "THRICE_PORT", "THRICE_RESIDENT"):
        monkeypatch.setenv(name, wanted[name])
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """One stack for every test that only uses it. A test that harms a stack starts its own."""
    with Stack(tmp_path_factory.mktemp("stack")) as running:
        yield running


@pytest.fixture
def project(stack):
    """A new project on the shared stack, with an empty folder attached."""
    return stack.project(f"test-{uuid.uuid4().hex[:8]}")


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
