"""What every role shares: waiting for Redis, heartbeats, background threads and a graceful stop."""

import gc
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import structlog
from redis import RedisError

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.stores.redis import heartbeats, server_checks
from thrice.pipeline.stores.redis.heartbeats import Process
from thrice.pipeline.stores.redis.leases import RENEW_SECONDS
from thrice.producers.events import clean_text
from thrice.workers.context import Context, Searcher

_RETRY_SECONDS = 0.5
_PULSE_SECONDS = 5

log = structlog.get_logger()


def begin(context: Context) -> None:
    """Handle the stop signals, and return once Redis is fit for use or one of them comes."""

    def stop(*_: object) -> None:
        # A handler runs on the main thread, which may hold the event's lock at that moment.
        threading.Thread(target=context.stopping.set).start()

    # A batch makes thousands of short-lived objects, and few are in cycles.
    gc.freeze()
    gc.set_threshold(20_000)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    if path := context.stack.pulse_file:
        spawn("pulse", lambda: _pulse(Path(path)))
    persist(context, lambda: _check_redis(context))


def _check_redis(context: Context) -> None:
    server_checks.check(context.redis)
    for warning in server_checks.warnings(context.redis, context.stack.redis_managed):
        log.warning(warning)


def _pulse(path: Path) -> None:
    """Touch a file for a liveness probe, even while Redis is down: a restart would not help."""
    while True:
        with suppress(OSError):
            path.touch()
        time.sleep(_PULSE_SECONDS)


@contextmanager
def present(context: Context, process: Process) -> Iterator[None]:
    """Send heartbeats and renew the process's leases until the block ends."""
    over = threading.Event()

    def beat() -> None:
        while True:
            with suppress(RedisError):
                context.leases.renew()
                heartbeats.announce(context.redis, process)
            if over.wait(RENEW_SECONDS):
                return

    heart = spawn("heartbeat", beat)
    log.info("started", pid=process.pid)
    try:
        yield
    finally:
        over.set()
        heart.join(1)
        with suppress(RedisError):
            heartbeats.leave(context.redis, process)
        log.info("stopped", pid=process.pid)


def persist(context: Context, step: Callable[[], object]) -> None:
    """Run a step, retrying after errors from Redis until it succeeds or the process stops."""
    warned = False
    while not context.stopping.is_set():
        try:
            step()
            return
        except RedisError as error:
            if not warned:
                log.warning("waiting for Redis", error=clean_text(str(error)[-200:]))
            warned = True
            context.stopping.wait(_RETRY_SECONDS)


def repeat(context: Context, name: str, step: Callable[[], object]) -> threading.Thread:
    """Start a thread that runs a step over and over, until the process stops."""

    def loop() -> None:
        while not context.stopping.is_set():
            try:
                persist(context, step)
            except Exception:
                log.exception("failed", thread=name)
                context.stopping.wait(1)

    return spawn(name, loop)


def spawn(name: str, target: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=target, name=name, daemon=True)
    thread.start()
    return thread


def warm_up(context: Searcher) -> None:
    """Load the model and Qdrant's client in the background, retrying until that succeeds."""

    def load() -> None:
        while not context.stopping.is_set():
            try:
                context.embedder.load()
                log.debug("ready", qdrant=type(context.vectors).__name__)
                return
            except (InvalidRequest, Unavailable) as error:
                log.warning(str(error))
                context.stopping.wait(30)

    spawn("warm", load)
