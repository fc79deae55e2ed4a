import pytest

from thrice.pipeline.embedder import Embedder
from thrice.pipeline.model.errors import Unavailable


def test_vectors_are_those_that_fastembed_makes():
    embedder = Embedder()
    for text in ("", "pytest: command not found", "테스트를 먼저 실행하세요", "word " * 400):
        ours = embedder.embed(text)
        [theirs] = embedder._model.embed([text])
        assert ours == pytest.approx(theirs.tolist(), abs=1e-5)


def test_a_cache_that_cannot_be_written_is_not_blamed_on_the_network(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with pytest.raises(Unavailable, match="Point XDG_CACHE_HOME at a folder that can be written"):
        Embedder().load()
