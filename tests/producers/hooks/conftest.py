import json
import os

import pytest

from thrice.producers.hooks.call import HookCall
from thrice.producers.hooks.exchange import Exchange


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("THRICE_HOME", str(tmp_path / "data"))
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    return tmp_path / "shop"


@pytest.fixture
def hear(shop):
    def hear(payload, agent="claude-code", *, cwd=shop, episode="", role="", release=""):
        settings = "\0".join([os.urandom(4).hex(), str(cwd), "", episode, role])
        headers = (settings.encode().hex(), release.encode().hex())
        return Exchange(HookCall.parse(agent, json.dumps(payload).encode(), *headers))

    return hear
