import os
import shutil
import subprocess
import sys

import pytest
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

from thrice.pipeline.embedder import DEFAULT_MODEL, Embedder, fetch
from thrice.pipeline.model.errors import Unavailable


def test_vectors_are_those_that_fastembed_made_for_the_first_release(tmp_path):
    folder = shutil.copytree(fetch(DEFAULT_MODEL), tmp_path / "model")
    (folder / "tokenizer_config.json").write_text('{"model_max_length": 256, "pad_token": "[PAD]"}')
    source, weights = ModelSource(hf=DEFAULT_MODEL), "onnx/model_quantized.onnx"
    TextEmbedding.add_custom_model("thrice/test", PoolingType.MEAN, True, source, 384, weights)
    reference = TextEmbedding("thrice/test", str(folder), 1, specific_model_path=str(folder))
    embedder = Embedder()
    for text in ("", "pytest: command not found", "테스트를 먼저 실행하세요", "word " * 400):
        ours = embedder.embed(text)
        [theirs] = reference.embed([text])
        assert ours == pytest.approx(theirs.tolist(), abs=1e-5)


def test_a_cache_that_cannot_be_written_is_not_blamed_on_the_network(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with pytest.raises(Unavailable, match="Point XDG_CACHE_HOME at a folder that can be written"):
        Embedder().load()


def test_the_runtimes_telemetry_is_off_before_it_is_imported():
    script = (
        "import os, sys, thrice.pipeline.stores.vectors;"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    )
    env = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    assert subprocess.check_output([sys.executable, "-c", script], env=env).split() == [
        b"1",
        b"False",
    ]
