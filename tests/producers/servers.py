"""The far ends of a link, each of which can go away and come back."""

import json
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from redis import Redis, RedisError

from tests.harness import eventually
from thrice.producers.events.codec import STREAMS
from thrice.workers.runtime.stack import redis_server


class BareRedis:
    """A Redis that no worker drains, so the streams hold exactly what was published."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._process = None
        self.url = f"unix://{self._folder.name}/redis.sock"
        self.redis = Redis.from_url(self.url)

    def start(self):
        listen = ["--port", "0", "--unixsocket", self.url.removeprefix("unix://")]
        self._process = subprocess.Popen(
            [redis_server.binary(), *listen, "--save", ""],
            cwd=self._folder.name,
            stdout=subprocess.DEVNULL,
        )
        eventually(self._answers)
        return self

    def _answers(self):
        with suppress(RedisError):
            return self.redis.ping()

    def events(self):
        entries = [entry for stream in STREAMS for _, entry in self.redis.xrange(stream)]
        return [json.loads(entry[b"event"]) for entry in entries]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.redis.close()
        if self._process:
            self._process.kill()
            self._process.wait()
        self._folder.cleanup()


class ScriptedService(ThreadingHTTPServer):
    """Takes events as the service does, after giving the replies that wait in `script`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []  # (status, headers, body)
        self.requests = []  # (path, headers, body)
        self.events = []
        self.answer = []
        self.largest_body = 2**30
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reply(self, path, body):
        if self.script:
            return self.script.pop(0)
        if len(body) > self.largest_body:
            return 413, {}, b""
        if path != "/v1/events":
            return 200, {}, json.dumps(self.answer).encode()
        self.events += map(json.loads, body.splitlines())
        return 200, {}, b'{"accepted": 1, "refused": 0, "errors": []}'


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, self.headers, body))
        status, headers, reply = self.server.reply(self.path, body)
        self.send_response(status)
        for name, value in {"Content-Length": len(reply), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


@contextmanager
def silent_port():
    """A loopback address that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"
