"""What only a whole process shows: its exit, its forks and its imports."""

import subprocess
import sys
from collections import Counter
from textwrap import dedent

from thrice.producers.transport import spool

OPENING = """
import sys
from thrice.producers import Client
client = Client("shop", url=sys.argv[1])
def say(text):
    client.publish({"kind": "message", "role": "assistant", "text": text})
"""


def run(url, script):
    command = [sys.executable, "-c", OPENING + dedent(script), url]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def said(server):
    return Counter(event["text"] for event in server.events())


def test_a_crashing_program_still_flushes_even_from_atexit(bare_redis):
    script = """
        import atexit
        atexit.register(say, "last words")
        for _ in range(500):
            say("working")
        raise SystemExit(3)
    """
    assert run(bare_redis.url, script).returncode == 3
    assert said(bare_redis) == {"working": 500, "last words": 1}


def test_a_program_ends_normally_when_redis_is_away(absent_redis):
    assert run(absent_redis.url, "say('kept')").returncode == 0
    assert spool.replay(list, spool.folder(absent_redis.url)) == 1


def test_children_send_their_own_events_and_not_their_parents(bare_redis):
    script = """
        import multiprocessing, os
        for round in range(4):
            for _ in range(200):
                say("parent")
            if (pid := os.fork()) == 0:
                say("forked")
                sys.exit()
            child = multiprocessing.get_context("fork").Process(target=say, args=("spawned",))
            child.start()
            child.join()
            os.waitpid(pid, 0)
    """
    assert run(bare_redis.url, script).returncode == 0
    assert said(bare_redis) == {"parent": 800, "forked": 4, "spawned": 4}


def test_the_client_loads_nothing_heavy(bare_redis):
    loaded = run(bare_redis.url, "say('hello'); client.flush(); print(*sys.modules)").stdout.split()
    heavy = {"fastembed", "onnxruntime", "numpy", "qdrant_client", "qdrant_edge", "rq"}
    assert "redis" in loaded
    assert not (heavy | {"thrice.pipeline", "thrice.workers"}) & set(loaded)
