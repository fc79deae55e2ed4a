"""How long events waited in the streams: a histogram, stored among the stack's counters."""

import time
from collections.abc import Mapping
from itertools import accumulate

BOUNDS = ("0.01", "0.05", "0.25", "1.0", "5.0", "30.0", "300.0", "+Inf")


def age(entry: str) -> float:
    """Seconds since a stream's entry was added, as its id tells."""
    return max(0.0, time.time() - int(entry.partition("-")[0]) / 1000)


def increments(oldest: str, events: int) -> dict[str, int]:
    """What a batch adds to the counters. Every event is given the wait of the oldest."""
    seconds = age(oldest)
    bound = next(bound for bound in BOUNDS if seconds <= float(bound))
    return {f"waited:{bound}": events, "waited_ms": round(seconds * 1000) * events}


def histogram(counters: Mapping[str, int]) -> tuple[list[tuple[str, float]], float]:
    """The cumulative buckets, and the sum in seconds."""
    counts = accumulate(counters.get(f"waited:{bound}", 0) for bound in BOUNDS)
    return list(zip(BOUNDS, counts, strict=True)), counters.get("waited_ms", 0) / 1000
