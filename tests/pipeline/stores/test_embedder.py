import pytest

from thrice.pipeline.stores.embedder import Embedder


def test_vectors_are_those_that_fastembed_makes():
    embedder = Embedder()
    for text in ("", "pytest: command not found", "테스트를 먼저 실행하세요", "word " * 400):
        ours = embedder.embed(text)
        [theirs] = embedder._model.embed([text])
        assert ours == pytest.approx(theirs.tolist(), abs=1e-5)
