"""The daily cap on calls to a language model, over all projects and processes."""

import time

from thrice.pipeline.stores.redis import keys
from thrice.pipeline.stores.redis.backpressure import limit
from thrice.pipeline.stores.redis.connection import Redis

DAILY_CALLS = 100
DAY = 86_400


def daily_cap() -> int:
    return limit("THRICE_LLM_DAILY_CALLS", DAILY_CALLS)


def take(redis: Redis, cap: int) -> bool:
    """Count one more call in this UTC day, and say whether it may be made."""
    key = keys.llm_calls(int(time.time()) // DAY)
    with redis.pipeline() as writes:
        calls, _ = writes.incr(key).expire(key, DAY).execute()
    return bool(calls <= cap)
