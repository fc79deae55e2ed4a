"""The embedding model: downloaded once, loaded on first use, and run on one text at a time.

One at a time, because a quantized model's vector for a text depends on the rest of its batch.
"""

import errno
import hashlib
import json
import math
import os
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from thrice.pipeline.model.errors import Unavailable
from thrice.producers.environment import paths

# ONNX Runtime reports usage to its maker unless this is set when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

Vector = list[float]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256

# Thresholds were chosen for these weights, and a stack's vectors must all come from the same.
_REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}
_WEIGHTS = "onnx/model_quantized.onnx"
_FILES = (_WEIGHTS, "config.json", "tokenizer.json")
_RETRY_SECONDS = 30
_CANNOT_WRITE = (errno.EROFS, errno.EACCES, errno.ENOSPC, errno.ENOTDIR)
_WRITABLE = "Point XDG_CACHE_HOME at a folder that can be written"


class Embedder:
    """`name` is a Hugging Face repository or a folder, laid out as the default is."""

    def __init__(self, name: str = "") -> None:
        self.name = name or DEFAULT_MODEL
        self._model: Any = None
        self._tokenizer: Any = None
        self._inputs: list[str] = []
        self._size = 0
        self._identity = ""
        self._loading = threading.Lock()
        self._tried = threading.Event()
        self._failure = self._remedy = ""
        self._retry_at = 0.0
        self._ahead = ThreadPoolExecutor(2, "embed")
        self._cached = lru_cache(maxsize=4096)(self._compute)

    @property
    def size(self) -> int:
        """The length of a vector."""
        self.load()
        return self._size

    @property
    def identity(self) -> str:
        """A hash of the weights: the same for a copy in another place, and for no other model."""
        self.load()
        return self._identity

    def embed(self, text: str) -> Vector:
        """A unit vector. Raises `Unavailable` if the model cannot be had."""
        vector: Vector = self._cached(text[: MAX_TOKENS * 8]).tolist()
        return vector

    def soon(self, text: str) -> Future[Vector]:
        """Embed on another thread. The model releases the interpreter, so it runs beside this."""
        return self._ahead.submit(self.embed, text)

    def similarity(self, a: str, b: str) -> float:
        """The cosine of two texts."""
        return float(self._cached(a[: MAX_TOKENS * 8]) @ self._cached(b[: MAX_TOKENS * 8]))

    def ready(self, patience: float) -> bool:
        """Whether the model is loaded. It waits for the first attempt, and never makes one."""
        return self._tried.wait(patience) and self._model is not None

    def load(self) -> None:
        if self._model is not None:
            return
        with self._loading:
            if self._model is None and time.monotonic() >= self._retry_at:
                try:
                    self._open(fetch(self.name))
                except Exception as error:
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
                    is_disk = getattr(error, "errno", None) in _CANNOT_WRITE
                    self._remedy = _WRITABLE if is_disk else "Check the network"
                    self._failure = " ".join(str(error).split())[:200] or type(error).__name__
                self._tried.set()
        if self._model is None:
            raise Unavailable(
                f"the embedding model {self.name} cannot be downloaded or loaded "
                f"({self._failure}). Counting and exact repeats go on; search by meaning waits. "
                f"{self._remedy}, or set THRICE_MODEL to a folder that holds the model"
            )

    def _compute(self, text: str) -> Any:
        """The mean of the tokens' vectors, at unit length."""
        self.load()
        ids = np.array([self._tokenizer.encode(text).ids])
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        tokens = self._model.run(None, {name: given[name] for name in self._inputs})[0][0]
        total = tokens.sum(axis=0)
        return total / math.sqrt(total @ total)

    def _open(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._size = json.loads((folder / "config.json").read_bytes())["hidden_size"]
        with (folder / _WEIGHTS).open("rb") as weights:
            self._identity = hashlib.file_digest(weights, "sha256").hexdigest()[:16]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for each length of text
        model = onnxruntime.InferenceSession(folder / _WEIGHTS, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in model.get_inputs()]
        self._model = model


def fetch(name: str) -> Path:
    """The folder that holds the model. The network is used only if the cache lacks it."""
    if os.path.isdir(name):
        return Path(name)
    if name.startswith((".", "/", "~")):
        raise FileNotFoundError("there is no such folder")
    folder = Path(paths.cache(), "models", name.replace("/", "--"))
    for file in _FILES:
        if not (folder / file).exists():
            from huggingface_hub import hf_hub_download

            folder.mkdir(parents=True, exist_ok=True)
            hf_hub_download(name, file, revision=_REVISIONS.get(name), local_dir=folder)
    return folder
