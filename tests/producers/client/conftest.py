import pytest

from tests.producers.servers import BareRedis, ScriptedService


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("THRICE_HOME", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def absent_redis():
    with BareRedis() as server:
        yield server


@pytest.fixture
def bare_redis(absent_redis):
    return absent_redis.start()


@pytest.fixture
def service():
    with ScriptedService() as server:
        yield server
