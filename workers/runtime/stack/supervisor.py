"""The supervisor: it starts Redis and every role, restarts what dies, and stops them in order.

It has one thread, so that forking is safe.
"""

import os
import select
import shutil
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, NoReturn

import structlog
from redis import RedisError

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.stores.redis import heartbeats, leases, server_checks
from thrice.pipeline.stores.redis.connection import connect
from thrice.producers.environment import paths
from thrice.producers.transport import Unreachable, spool
from thrice.producers.transport.redis import RedisLink
from thrice.workers.runtime import logs
from thrice.workers.runtime.roles import worker
from thrice.workers.runtime.stack import child, control, locks, redis_server, role
from thrice.workers.runtime.stack.child import Child
from thrice.workers.service import sockets

_TICK_SECONDS = 1.0
_RESTART_SECONDS = 1.0
_ABANDONED_SECONDS = 10
_LOG_BYTES = 10 * 2**20

log = structlog.get_logger()


def supervise(workers: int, on_ready: Callable[[], None] | None = None) -> bool:
    """Run the stack until it is told to stop. Return False at once if another one is running."""
    locks.prepare()
    # A command that looks at the lock holds it for an instant.
    for _ in range(20):
        if not locks.is_running() and (lock := locks.try_lock("stack.lock")):
            with lock:
                _Supervisor(lock, workers).run(on_ready)
            return True
        time.sleep(0.005)
    return False


class _Supervisor:
    def __init__(self, lock: IO[str], workers: int) -> None:
        self._lock = lock
        self._stopping = False
        self._wanted = time.monotonic()
        self._redis = connect()
        self._lifeline = os.pipe()
        self._signals = socket.socketpair()
        self._sockets: list[socket.socket] = []
        self._server: list[Child] = []
        self._flush = redis_server.Flusher()
        names = ["keeper", "service", "dispatcher", *["worker"] * workers]
        self._roles = [Child(name, partial(self._run_role, name)) for name in names]

    def run(self, on_ready: Callable[[], None] | None) -> None:
        self._catch_signals()
        self._tell(str(os.getpid()))
        locks.path("keep").unlink(missing_ok=True)
        try:
            self._start()
            if not self._stopping:
                self._tell(f"{os.getpid()} ready")
                if on_ready:
                    on_ready()
            while not self._stopping:
                self._tend()
                if select.select([self._signals[0]], [], [], _TICK_SECONDS)[0]:
                    self._signals[0].recv(4096)
        finally:
            self._tell(str(os.getpid()))
            locks.path("keep").unlink(missing_ok=True)
            for listener in self._sockets:
                listener.close()
            child.stop(self._roles, 2 * worker.GRACE_SECONDS)
            child.stop(self._server, 30)
            self._tell("")

    def _start(self) -> None:
        self._sockets += [sockets.tcp(), sockets.private(paths.service_socket())]
        if paths.is_embedded():
            control.stop_stray_redis()
            command = redis_server.command()
            self._server = [Child("redis", partial(os.execv, command[0], command))]
            self._server[0].start(self._lock.close)
            self._until(self._answers)
            leases.clear(self._redis)
        try:
            server_checks.check(self._redis)
        except RedisError as error:
            raise Unavailable(f"Redis at THRICE_REDIS_URL cannot be used: {error}") from None
        for process in self._roles:
            process.start(self._lock.close)
        self._until(self._all_present)

    def _until(self, condition: Callable[[], bool]) -> None:
        while not self._stopping and not condition():
            for process in (*self._server, *self._roles):
                if process.reap() is not None:
                    where = "redis/redis.log" if process.role == "redis" else "stack.log"
                    raise Unavailable(f"{process.role} stopped; see {paths.home()}/{where}")
            time.sleep(0.005)

    def _answers(self) -> bool:
        try:
            return bool(self._redis.ping())
        except RedisError:
            return False

    def _all_present(self) -> bool:
        """Whether every role has sent a heartbeat.

        With a shared Redis this keeper may be on standby, so it is excused after two lease periods.
        """
        alive = heartbeats.alive(self._redis)
        waited = time.monotonic() - self._roles[0].started > 2 * leases.LEASE_SECONDS
        missing = {each.pid for each in self._roles} - {process.pid for process in alive}
        return not missing or (waited and not self._server and missing == {self._roles[0].pid})

    def _tend(self) -> None:
        for process in (*self._server, *self._roles):
            if (code := process.reap()) is not None:
                log.warning("restarting", child=process.role, exit_code=code)
            if not process.pid and time.monotonic() - process.started > _RESTART_SECONDS:
                process.start(self._lock.close)
        self._flush()
        _rotate_log()
        where = spool.folder(paths.redis_url())
        if spool.pending(where):
            with suppress(Unreachable, OSError):
                spool.replay(RedisLink(paths.redis_url(), 2).send, where, seconds=_TICK_SECONDS)
        self._stopping |= self._is_abandoned()

    def _is_abandoned(self) -> bool:
        """Whether its commands were killed before they could stop it, or its folder was deleted."""
        if not locks.path("stack.lock").exists():
            return True
        if locks.path("keep").exists() or not (users := locks.try_lock("users.lock")):
            self._wanted = time.monotonic()
            return False
        with users:
            if time.monotonic() - self._wanted > _ABANDONED_SECONDS:
                self._tell(str(os.getpid()))
                return True
        return False

    def _run_role(self, name: str) -> NoReturn:
        os.close(self._lifeline[1])
        for variable in ("THRICE_PROJECT", "THRICE_EPISODE"):
            os.environ.pop(variable, None)
        listeners = [each.detach() for each in self._sockets] if name == "service" else []
        role.become(name, self._lifeline[0], listeners)

    def _catch_signals(self) -> None:
        def stop(*_: object) -> None:
            self._stopping = True

        self._signals[1].setblocking(False)
        signal.set_wakeup_fd(self._signals[1].fileno())
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, stop)

    def _tell(self, state: str) -> None:
        self._lock.truncate(0)
        self._lock.write(state)
        self._lock.flush()


def _rotate_log() -> None:
    """By copying, since every role has the file open."""
    with suppress(OSError):
        if (path := locks.log_path()).stat().st_size > _LOG_BYTES:
            shutil.copyfile(path, path.with_suffix(".log.1"))
            os.truncate(path, 0)


if __name__ == "__main__":
    try:
        logs.configure("supervisor")
        supervise(int(sys.argv[1]))
    except (InvalidRequest, Unavailable) as error:
        sys.exit(f"thrice: {error}")
