"""Seeded events whose right counts are known, with duplicates and poison among them."""

import json
import random
import string
import time
import zlib
from collections import Counter, defaultdict
from itertools import count, islice
from urllib.request import Request, urlopen

from redis import RedisError

from tests.harness import missing_command

PROJECTS = ("north", "south")
AGENTS = 100
BATCH = 200
POISON = (b"{", b"\xff\xfe\x00", b"[" * 3000, b'{"kind": "step"}', b'{"kind": "task", "goal": 7}')


class Traffic:
    def __init__(self, stack, seed):
        self._stack = stack
        self._rng = rng = random.Random(seed)
        self._tools = []
        self._episodes = count()
        agents = [self._agent() for _ in range(AGENTS)]
        self._events = (next(rng.choice(agents)) for _ in count())
        self._recent = []
        self.events = Counter()
        self.failures = defaultdict(list)
        """For each project and missing tool, the events that said so."""
        self.poison = 0

    def publish(self, events, seconds):
        """Publish evenly over `seconds`. Each batch is sent until it is acknowledged."""
        started, batches = time.monotonic(), max(1, events // BATCH)
        self._tools.append("".join(self._rng.choices(string.ascii_lowercase, k=10)))
        for number in range(batches):
            time.sleep(max(0, started + seconds * number / batches - time.monotonic()))
            batch = list(islice(self._events, BATCH))
            for event in batch:
                self.events[event["project"]] += 1
                if event.get("exit_code"):
                    self.failures[event["project"], event["input"].split()[0]].append(event)
            again = self._rng.sample(self._recent, min(len(self._recent), BATCH // 20))
            self._recent = self._recent[-5000:] + batch
            send = self._post if self._rng.random() < 0.1 else self._add
            self._until_acknowledged(send, batch + again)
            if self._rng.random() < 0.2:
                self._until_acknowledged(self._add_poison, self._rng.choice(POISON))
                self.poison += 1

    def _agent(self):
        rng = self._rng
        while True:
            episode, project = f"run-{next(self._episodes)}", rng.choice(PROJECTS)
            look = {"kind": "step", "tool": "bash", "input": "cat a.py", "exit_code": 0}
            events = [look | {"output": "x = 1\n" * rng.randrange(60)} for _ in range(30)]
            for at in rng.sample(range(30), rng.choice((0, 1, 1, 2))):
                # New tools keep coming, so that thresholds are crossed in the midst of faults.
                events[at] = missing_command(None, rng.choice(self._tools[-3:]))
            success = rng.random() < 0.002
            events = [{"kind": "task", "goal": "Mend it"}, *events]
            for step, event in enumerate([*events, {"kind": "outcome", "success": success}]):
                yield event | {"project": project, "episode": episode, "id": f"{episode}-{step}"}

    def _add(self, events):
        with self._stack.redis.pipeline(transaction=False) as writes:
            for event in events:
                shard = zlib.crc32(event["episode"].encode()) % 16
                writes.xadd(f"thrice:events:{shard}", {"event": json.dumps(event)})
            writes.execute()

    def _post(self, events):
        request = Request(f"{self._stack.url}/v1/events", json.dumps(events).encode())
        with urlopen(request, timeout=2) as reply:
            assert json.load(reply)["accepted"] == len(events)

    def _add_poison(self, entry):
        self._stack.redis.xadd("thrice:events:3", {"event": entry})

    def _until_acknowledged(self, send, what):
        deadline = time.monotonic() + 120
        while True:
            try:
                return send(what)
            except (OSError, RedisError):
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
