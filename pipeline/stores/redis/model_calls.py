"""Limits on calls to a language model, over all projects and processes: a cap, and a pause."""

import time

from thrice.pipeline.stores.redis import keys
from thrice.pipeline.stores.redis.client import Redis

DAY = 86_400


def take(redis: Redis, cap: int) -> bool:
    """Count one more call in this UTC day, and say whether it may be made."""
    key = keys.llm_calls(int(time.time()) // DAY)
    with redis.pipeline() as writes:
        calls, _ = writes.incr(key).expire(key, DAY).execute()
    return bool(calls <= cap)


def pause(redis: Redis, why: str, seconds: int) -> None:
    redis.set(keys.LLM_PAUSE, why, ex=seconds)


def why_paused(redis: Redis) -> str | None:
    why = redis.get(keys.LLM_PAUSE)
    return why.decode() if why else None


def resume(redis: Redis) -> None:
    redis.delete(keys.LLM_PAUSE)
