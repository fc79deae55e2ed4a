"""Which processes are alive: each renews a lease of its own with every heartbeat."""

import os
import socket

from msgspec import Struct, field, json

from thrice.pipeline.stores.redis import keys, lua
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.leases import LEASE_SECONDS


class Process(Struct):
    role: str
    queues: list[str] = []
    url: str | None = None
    pid: int = field(default_factory=os.getpid)
    host: str = field(default_factory=socket.gethostname)

    @property
    def id(self) -> str:
        return f"{self.role}:{self.host}:{self.pid}"


def announce(redis: Redis, process: Process) -> None:
    """Renew the process's lease. If it had lapsed, take it again and store the description."""
    if not redis.expire(keys.lease(process.id), LEASE_SECONDS):
        with redis.pipeline(transaction=False) as writes:
            lua.insist(writes, "SET", keys.lease(process.id), 1, "EX", LEASE_SECONDS)
            lua.insist(writes, "HSET", keys.PROCESSES, process.id, json.encode(process))
            writes.execute()


def leave(redis: Redis, process: Process) -> None:
    redis.delete(keys.lease(process.id))


def alive(redis: Redis) -> list[Process]:
    """The processes whose leases are held. The others' descriptions are removed."""
    known = [json.decode(data, type=Process) for data in redis.hvals(keys.PROCESSES)]
    leases = redis.mget([keys.lease(process.id) for process in known]) if known else []
    living = []
    for process, lease in zip(known, leases, strict=True):
        if lease:
            living.append(process)
        else:
            # Delete the lease too. If the process has just renewed it, its next renewal fails and
            # it registers again.
            with redis.pipeline(transaction=False) as writes:
                writes.hdel(keys.PROCESSES, process.id).delete(keys.lease(process.id)).execute()
    return sorted(living, key=lambda process: process.id)


def has_keeper(redis: Redis) -> bool:
    return bool(redis.exists(keys.KEEPER))
