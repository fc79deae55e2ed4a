"""A Qdrant server that can go away, and comes back empty.

It is the program that THRICE_TEST_QDRANT names. Without one, a stand-in speaks Qdrant's REST
interface over qdrant-client's local mode, for the calls that thrice makes.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

BINARY = os.environ.get("THRICE_TEST_QDRANT")  # read before the scratch environment hides it
DONE = {"operation_id": 0, "status": "completed"}


class QdrantHttp:
    def __init__(self, api_key=""):
        self.port, self._api_key = 0, api_key
        self.start()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        self._storage = tempfile.TemporaryDirectory()
        if BINARY:
            return self._start_real()
        command = [sys.executable, "-P", Path(__file__), str(self.port), self._api_key]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE)
        self.port = int(self._process.stdout.readline())
        self.pid = self._process.pid
        return None

    def _start_real(self):
        with socket.create_server(("127.0.0.1", self.port)) as free:
            self.port = free.getsockname()[1]
        settings = {"HOST": "127.0.0.1", "HTTP_PORT": str(self.port), "GRPC_PORT": "0"}
        settings |= {"API_KEY": self._api_key} if self._api_key else {}
        env = {f"QDRANT__SERVICE__{name}": value for name, value in settings.items()}
        self._process = subprocess.Popen(
            [BINARY, "--disable-telemetry"],
            cwd=self._storage.name,
            env=env,
            stdout=subprocess.DEVNULL,
        )
        self.pid = self._process.pid
        while self._process.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", self.port)):
                    return
            time.sleep(0.05)
        raise RuntimeError(f"{BINARY} did not start")

    def kill(self):
        with self._storage, self._process:
            self._process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


def answer(client, indexes, method, name, path, body):
    from qdrant_client import models as m

    # As in the strict mode of Qdrant's cloud.
    for condition in (body.get("filter") or {}).get("must", ()):
        if "key" in condition and condition["key"] not in indexes:
            raise ValueError(f"{name} has no index on {condition['key']}")
    match method, path:
        case "GET", "exists":
            return {"exists": client.collection_exists(name)}
        case "GET", "":
            return client.get_collection(name).model_copy(update={"payload_schema": indexes})
        case "PUT", "":
            made = m.CreateCollection(**body)
            return client.create_collection(name, made.vectors, metadata=made.metadata)
        case "PATCH", "":
            return client.update_collection(name, metadata=body["metadata"])
        case "DELETE", "":
            indexes.clear()
            return client.delete_collection(name)
        case "PUT", "index":
            made = m.CreateFieldIndex(**body)
            index = m.PayloadIndexInfo(data_type="keyword", params=made.field_schema, points=0)
            indexes[made.field_name] = index
            return DONE
        case "PUT", "points":
            return client.upsert(name, m.PointsList(**body).points)
        case "POST", "points":
            asked = m.PointRequest(**body)
            return client.retrieve(name, asked.ids, with_vectors=asked.with_vector)
        case "POST", "points/payload":
            asked = m.SetPayload(**body)
            return client.set_payload(name, asked.payload, asked.filter)
        case "POST", "points/delete":
            return client.delete(name, m.FilterSelector(**body))
        case "POST", "points/count":
            return client.count(name, m.CountRequest(**body).filter)
        case "POST", "points/scroll":
            asked = m.ScrollRequest(**body)
            points, following = client.scroll(name, asked.filter, asked.limit, offset=asked.offset)
            return {"points": points, "next_page_offset": following}
        case "POST", "points/query":
            asked = m.QueryRequest(**body)
            options = {"limit": asked.limit, "score_threshold": asked.score_threshold}
            return client.query_points(
                name, asked.query, asked.using, query_filter=asked.filter, **options
            )
    raise ValueError(f"{method} {path} is not served here")


def serve(port, api_key, host="127.0.0.1"):
    from qdrant_client import QdrantClient

    warnings.simplefilter("ignore")
    client, lock = QdrantClient(":memory:"), threading.Lock()
    indexes = defaultdict(dict)

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
            name, _, path = self.path.split("?")[0].removeprefix("/collections/").partition("/")
            try:
                if self.headers.get("api-key", "") != api_key:
                    raise PermissionError("Invalid API key")
                with lock:
                    result = answer(client, indexes[name], self.command, name, path, body)
                status, reply = 200, {"result": result, "status": "ok", "time": 0}
            except (ValueError, PermissionError) as error:
                status = 404 if isinstance(error, ValueError) else 401
                reply = {"status": {"error": str(error)}, "time": 0}
            data = json.dumps(reply, default=lambda model: model.model_dump(mode="json")).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_PUT = do_POST = do_DELETE = do_PATCH = handle_any

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, port), Handler) as server:
        server.handle_error = lambda *_: None  # clients give up on it while it is paused
        print(server.server_port, flush=True)
        server.serve_forever()


if __name__ == "__main__":
    serve(int(sys.argv[1]), *sys.argv[2:])
