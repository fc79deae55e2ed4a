"""An episode's events on their way to the archive, a few at a time."""

import time
from typing import cast

from msgspec import Struct, msgpack

from thrice.producers.events import Event, zstd

GOAL_LENGTH = 300
_USER = msgpack.encode("role") + msgpack.encode("user")


class Chunk(Struct, array_like=True):
    episode: str
    agent: str
    goal: str
    """The start of the first goal or prompt among the events, if there is one."""
    started: float
    ended: float
    events: int
    closes: bool
    """Whether an outcome is among the events."""
    success: bool | None
    data: bytes
    finished: bool = False
    """Whether the last event is an outcome."""
    undated: bool = False


def chunks(episodes: dict[str, list[Event]]) -> list[Chunk]:
    packer = zstd.ZstdCompressor(level=1)
    return [
        _chunk(episode, events, packer.compress(msgpack.encode(events), packer.FLUSH_FRAME))
        for episode, events in episodes.items()
    ]


def unpack(data: bytes) -> list[Event]:
    return cast(list[Event], msgpack.decode(zstd.decompress(data)))


def peek(data: bytes) -> tuple[bool, bool]:
    """Whether the chunk may hold a user's message, and a commit. Far faster than unpacking it."""
    packed = zstd.decompress(data)
    return _USER in packed, b"git commit" in packed or b" commit -" in packed


def holds(data: bytes, text: str) -> bool:
    """Whether some field may have just this value."""
    return msgpack.encode(text) in zstd.decompress(data)


def _chunk(episode: str, events: list[Event], data: bytes) -> Chunk:
    times = [event["time"] for event in events]
    agent = events[0].get("agent", "")
    started = min(*times, time.time())  # an agent's clock may be ahead
    chunk = Chunk(episode, agent, "", started, max(times), len(events), False, None, data)
    chunk.finished = events[-1]["kind"] == "outcome"
    chunk.undated = all("undated" in event for event in events)
    for event in events:
        if event["kind"] == "outcome":
            chunk.closes = True
            chunk.success = event["success"] if chunk.success is None else chunk.success
        elif not chunk.goal and event["kind"] != "step" and event.get("role") != "assistant":
            chunk.goal = (event.get("goal") or event.get("text", ""))[:GOAL_LENGTH]
    return chunk
