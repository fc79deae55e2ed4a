"""mem0's side of the lookup benchmark. It runs in an environment of its own.

Standard input holds `{model, causes, queries}`; standard output gets the timings.
"""

import json
import os
import sys
import tempfile
import time


def main():
    job = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder, HF_HUB_OFFLINE="1")
        memory = open_memory(folder, job["model"])
        started = time.perf_counter()
        for cause in job["causes"]:
            memory.add(cause, user_id="bench", infer=False)
        adds = len(job["causes"]) / (time.perf_counter() - started)
        searches = []
        for query in job["queries"]:
            started = time.perf_counter()
            found = memory.search(query, filters={"user_id": "bench"}, top_k=5, threshold=0)
            searches.append((time.perf_counter() - started) * 1000)
        assert found["results"]
    print(json.dumps({"adds": adds, "searches": searches}))


def open_memory(folder, model):
    """Local Qdrant on disk, as mem0 has by default, and thrice's model file on one thread."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from mem0 import Memory
    from mem0.embeddings import fastembed as adapter

    TextEmbedding.add_custom_model(
        "same/model", PoolingType.MEAN, True, ModelSource(hf="-"), 384, "onnx/model_quantized.onnx"
    )
    adapter.TextEmbedding = lambda **_: TextEmbedding(
        "same/model", folder, 1, specific_model_path=model
    )
    store = {"path": f"{folder}/qdrant", "on_disk": True, "embedding_model_dims": 384}
    return Memory.from_config(
        {
            "vector_store": {"provider": "qdrant", "config": store},
            "embedder": {"provider": "fastembed", "config": {"embedding_dims": 384}},
            "llm": {"provider": "openai", "config": {"api_key": "never used"}},
            "history_db_path": f"{folder}/history.db",
        }
    )


if __name__ == "__main__":
    main()
