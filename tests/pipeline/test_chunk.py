import zstandard
from msgspec import msgpack

from thrice.pipeline.model import chunk


def test_the_first_release_can_read_a_chunk_during_an_upgrade():
    episodes = {name: [{"kind": "task", "goal": name * 99_999, "time": 1.0}] for name in "ab"}
    unpacked = [msgpack.decode(zstandard.decompress(each.data)) for each in chunk.chunks(episodes)]
    assert unpacked == list(episodes.values())
