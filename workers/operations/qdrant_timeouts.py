"""How long a lookup waits for a Qdrant server."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from thrice.pipeline.guardrails.relevance import SAME_PROGRAM, Advice

PROMPT_SECONDS, PATIENT_SECONDS, REST_SECONDS = 0.15, 2.0, 3.0


class LookupTimeouts:
    """Limits the wait for a Qdrant server that hangs, and skips it briefly after a time-out."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(32, "lookup")
        self._resting_until = -math.inf

    def bounded(self, look_up: Callable[[bool], list[Advice]]) -> list[Advice]:
        """Run `look_up` with Qdrant (True), or without it (False) if Qdrant is too slow."""
        if time.monotonic() < self._resting_until:
            return look_up(False)
        started, whole = time.monotonic(), self._threads.submit(look_up, True)
        with suppress(TimeoutError):
            return whole.result(PROMPT_SECONDS)
        exact = look_up(False)
        if any(advice.score >= SAME_PROGRAM for advice in exact):
            whole.cancel()
            return exact
        return self._awaited(whole, started + PATIENT_SECONDS) or exact

    def _awaited(self, whole: Future[list[Advice]], deadline: float) -> list[Advice]:
        try:
            return whole.result(max(0, deadline - time.monotonic()))
        except TimeoutError:
            self._resting_until = time.monotonic() + REST_SECONDS
            whole.cancel()
            return []
