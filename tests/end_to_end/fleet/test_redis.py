"""Redis as operators really have it: behind TLS, failing over, or wrongly set."""

import json
import os
import shutil
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import suppress

import httpx
import pytest
from redis import OutOfMemoryError

from tests.end_to_end.fleet.servers import Roles, free_port
from tests.harness import eventually, missing_command
from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores.redis import keys, server_checks
from thrice.pipeline.stores.redis.leases import RENEW_SECONDS
from thrice.producers.events import clean
from thrice.producers.transport import Unreachable
from thrice.producers.transport.redis import RedisLink
from thrice.workers.operations.status import without_password


class Endpoint(socketserver.ThreadingTCPServer):
    """A managed Redis's name: new connections go to `port`, and open ones stay where they are."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.port, self.url = port, f"redis://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, client, _):
        with socket.create_connection(("127.0.0.1", self.port)) as server:
            threading.Thread(target=self._relay, args=(server, client), daemon=True).start()
            self._relay(client, server)

    def _relay(self, source, target):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def publish(link, *episodes):
    def sent():
        with suppress(Unreachable):
            link.send([clean(missing_command(e, id=e, project="shop")) for e in episodes])
            return True

    eventually(sent, pause=0.1)


def test_every_role_follows_a_fail_over(fleet):
    _, old = fleet.plain_redis("--repl-diskless-sync-delay", 0)
    old_port = old.info()["tcp_port"]
    _, new = fleet.plain_redis("--replicaof", "127.0.0.1", old_port)
    endpoint = fleet.enter_context(Endpoint(old_port))
    names = ("dispatcher", "worker", "keeper", "serve")
    roles = [fleet.role(name, THRICE_REDIS_URL=endpoint.url) for name in names]
    operator = fleet.machine("operator", THRICE_REDIS_URL=endpoint.url, THRICE_PROJECT="shop")
    link = RedisLink(endpoint.url, 2)
    publish(link, "a", "b")
    operator.run("wait", "--timeout", 90)

    eventually(lambda: new.info()["master_link_status"] == "up")
    endpoint.port = new.info()["tcp_port"]
    old.execute_command("FAILOVER")
    eventually(lambda: new.info()["role"] == "master")
    publish(link, "c")
    operator.run("wait", "--timeout", 60)

    assert [rule["count"] for rule in operator.json("rules")] == [3]
    assert len(operator.json("guard", "--action", "pytest tests")) == 1
    assert [role.poll() for role in roles] == [None] * 4
    eventually(lambda: len(operator.json("status")["processes"]) == 5)


@pytest.mark.skipif(not shutil.which("openssl"), reason="a certificate is made with openssl")
def test_tls_with_a_password(fleet, tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "req -x509 -nodes -newkey rsa:2048 -subj /CN=r -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    url = f"rediss://:p%40ss%2Fword@127.0.0.1:{port}?ssl_ca_certs={certificate}"
    tls = ("--tls-port", port, "--tls-key-file", key, "--tls-cert-file", certificate)
    fleet.redis(url, "--port", 0, *tls, "--tls-auth-clients", "no", "--requirepass", "p@ss/word")
    for name in ("dispatcher", "worker"):
        fleet.role(name, THRICE_REDIS_URL=url)
    operator = fleet.machine("operator", THRICE_REDIS_URL=url, THRICE_PROJECT="shop")

    publish(RedisLink(url, 2), "a", "b", "c")
    eventually(lambda: operator.json("rules"), 60)

    untrusted = operator.run("status", check=False, THRICE_REDIS_URL=url.partition("?")[0])
    assert "CERTIFICATE_VERIFY_FAILED" in untrusted.stderr
    wrong = operator.run("worker", check=False, THRICE_REDIS_URL=url.replace("p%40", "x"))
    assert (wrong.returncode, "refused the password" in wrong.stderr) == (1, True)


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        (("CONFIG", "SET", "maxmemory-policy", "volatile-lru"), "maxmemory-policy noeviction"),
        (("SET", "thrice:format", 99), "upgrade thrice"),
    ],
)
def test_a_redis_that_is_unfit_is_refused(fleet, setting, reason):
    url, redis = fleet.plain_redis()
    redis.execute_command(*setting)
    machine = fleet.machine("operator", THRICE_REDIS_URL=url)
    for command in (["worker"], ["up", "--detach"]):
        done = machine.run(*command, check=False)
        assert (done.returncode, reason in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("redis://:secret@host:1/2", "redis://:***@host:1/2"),
        ("rediss://user:se/cr:e@t@host", "rediss://user:***@host"),
        ("redis://secret@host", "redis://***@host"),
        ("unix:///a@b/r.sock?password=secret&db=1", "unix:///a@b/r.sock?password=***&db=1"),
        ("unix://:secret@/run/redis.sock", "unix://:***@/run/redis.sock"),
        ("redis://host:6379", "redis://host:6379"),
    ],
)
def test_no_spelling_of_a_password_is_shown(url, shown):
    assert without_password(url) == shown


def test_the_embedded_url_works_whatever_the_data_folder_is_called(fleet):
    with fleet.machine("a #1?%41 b") as stack:
        assert stack.redis.ping()


def test_a_lapsed_lease_does_not_hand_the_records_to_a_keeper_with_another_disk(fleet):
    url, redis = fleet.plain_redis()
    first = fleet.role("keeper", THRICE_REDIS_URL=url)
    token = eventually(lambda: redis.get(keys.KEEPER))
    second = fleet.role("keeper", THRICE_REDIS_URL=url)
    eventually(lambda: "waiting for the last keeper" in str(second.log()))
    time.sleep(2 * RENEW_SECONDS)
    for _ in range(2):
        redis.delete(keys.KEEPER)  # as after a restart of Redis
        assert eventually(lambda: redis.get(keys.KEEPER)) == token
    assert (first.poll(), second.poll()) == (None, None)


def test_every_role_follows_sentinel_when_the_primary_dies(fleet):
    _, old = fleet.plain_redis("--repl-diskless-sync-delay", 0)
    _, new = fleet.plain_redis("--replicaof", "127.0.0.1", old.info()["tcp_port"])
    eventually(lambda: new.info()["master_link_status"] == "up")
    port = free_port()
    config = f"""sentinel monitor main 127.0.0.1 {old.info()["tcp_port"]} 1
        sentinel down-after-milliseconds main 3000
        sentinel failover-timeout main 3000"""
    fleet.redis(f"redis://127.0.0.1:{port}", "--port", port, "--sentinel", config=config)
    url = f"redis+sentinel://127.0.0.1:{free_port()},127.0.0.1:{port}/main"
    roles, link = Roles(fleet, url), RedisLink(url, 2)
    publish(link, "a", "b")
    roles.wait()
    assert roles.call("status")["warnings"] == []  # it has a replica

    old.process.kill()
    publish(link, "b", "c")
    roles.await_roles()
    roles.wait()
    assert [rule["count"] for rule in roles.operator.json("rules")] == [3]
    assert roles.call("status")["mismatch"] is None


def test_a_redis_with_no_copy_is_called_unsafe_unless_its_provider_keeps_it(fleet):
    _, redis = fleet.plain_redis()
    assert "does not persist" in server_checks.warnings(redis, is_managed=False)[0]
    assert server_checks.warnings(redis, is_managed=True) == []


def test_the_scrape_says_that_redis_is_down_though_no_token_can_be_checked(fleet):
    url, redis = fleet.plain_redis()
    port = free_port()
    fleet.role("serve", "--port", str(port), THRICE_REDIS_URL=url, THRICE_REQUIRE_TOKEN="1")
    eventually(lambda: redis.hlen(keys.PROCESSES))
    redis.process.kill()
    reply = httpx.get(f"http://127.0.0.1:{port}/metrics", headers={"Authorization": "Bearer x"})
    assert (reply.status_code, reply.text) == (200, "thrice_redis_up 0\n")


def test_a_redis_that_bare_publishers_have_filled_drains(fleet):
    roles = Roles(fleet)
    roles.worker.terminate()
    roles.worker.wait()
    roles.redis.config_set("maxmemory", roles.redis.info()["used_memory"] + 12 * 2**20)
    taken = 0
    with pytest.raises(OutOfMemoryError):
        while True:
            event = missing_command(
                f"run-{taken}", project="shop", reasoning=os.urandom(6000).hex()
            )
            roles.redis.xadd(keys.EVENTS[taken % 16], {"event": json.dumps(event)})
            taken += 1
    assert roles.metrics()["thrice_full"] == 1

    def is_all_counted():
        with suppress(Unavailable):  # a full Redis takes no call to the keeper
            return [rule["count"] for rule in roles.call("rules")] == [taken]

    roles.start("worker")
    eventually(is_all_counted, 120, 0.2)
    roles.wait()
    assert roles.call("totals")["records"] == taken
    eventually(lambda: roles.metrics()["thrice_full"] == 0)


@pytest.mark.parametrize(
    ("port", "cause"), [("99999", "Port out of range"), (None, "no Sentinel answers")]
)
def test_a_wrong_sentinel_address_is_told_in_one_line(fleet, port, cause):
    url = f"redis+sentinel://127.0.0.1:{port or free_port()}/main"
    said = fleet.machine("lost", THRICE_REDIS_URL=url).run("status", check=False).stderr
    assert (cause in said, said.count("\n")) == (True, 1), said
