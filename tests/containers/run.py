"""Build the image, run the Compose file, and harm each container in turn while events arrive."""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from tests.chaos.traffic import PROJECTS, Traffic
from tests.containers import images
from tests.containers.compose import ROLES, Compose
from tests.containers.images import docker
from tests.harness import eventually
from tests.qdrant_http import BINARY

SERVICES = (*ROLES, "redis", "qdrant")
EVENTS, SECONDS, CUT_SECONDS = 2000, 5, 6


class HttpTraffic(Traffic):
    """As agents reach a fleet: over HTTP, with a token."""

    def _post(self, events):
        try:
            reply = self._stack.http.post(f"{self._stack.url}/v1/events", json=events, timeout=3)
            assert reply.raise_for_status().json()["accepted"] == len(events)
        except httpx.HTTPError as error:
            raise OSError(str(error)) from None

    _add = _post

    def _add_poison(self, entry):
        """The service would refuse it."""

    def send_failures_again(self):
        for events in self.failures.values():
            self._until_acknowledged(self._post, events)


def kill(fleet, service):
    container = fleet.containers(service)[0]
    docker("kill", container)
    time.sleep(1)
    docker("start", container)


def cut(fleet, service):
    container, network = fleet.containers(service)[0], f"{fleet.name}_default"
    docker("network", "disconnect", network, container)
    time.sleep(CUT_SECONDS)
    docker("network", "connect", "--alias", service, network, container)


def upgrade(fleet):
    fleet.run("stop", *ROLES)
    fleet.variables["THRICE_IMAGE"] = images.THRICE
    fleet.up()


def add_sentinel(fleet):
    fleet.variables["PRIMARY_ADDRESS"] = fleet.address(*fleet.containers("redis"))
    fleet.files.append(Path(__file__).with_name("sentinel.yaml"))
    fleet.up()
    known = ("redis-cli", "-p", "26379", "sentinel", "replicas", "main")
    eventually(lambda: "\nok\n" in fleet.run("exec", "-T", "sentinel", *known), 120, 1)
    fleet.await_health()


def under_load(fleet, traffic, name, harm):
    with ThreadPoolExecutor(1) as publisher:
        publishing = publisher.submit(traffic.publish, EVENTS, SECONDS)
        time.sleep(random.uniform(1, SECONDS / 2))
        harm()
        over = time.monotonic()
        publishing.result()
    fleet.await_health()
    if mismatch := fleet.call("status").get("mismatch"):
        assert "Sentinel" in name, mismatch
        print(f"repaired: {fleet.thrice('repair')['repaired']}")
    fleet.wait()
    print(f"{name:<34}caught up {time.monotonic() - over:.0f} s later", flush=True)


def differences(fleet, traffic):
    """The events of acknowledged failures that have no record, and that have too many."""
    wanted = {event["id"] for events in traffic.failures.values() for event in events}
    found = []
    for project in PROJECTS:
        page = {"next": 0}
        while page["next"] is not None:
            page = fleet.call("records", project=project, after=page["next"])
            found += (record["event"] for record in page["items"])
    return len(wanted - set(found)), len(found) - len(wanted & set(found))


def check(fleet, traffic):
    assert differences(fleet, traffic) == (0, 0)
    for (project, tool), events in traffic.failures.items():
        runs = len({event["episode"] for event in events})
        [pattern] = fleet.call("patterns.search", project=project, words=tool)["items"]
        assert (pattern["count"], pattern["occurrences"]) == (runs, len(events)), pattern
        advice = fleet.call("guard", project=project, action=f"{tool} tests")
        assert bool(advice and advice[0]["rule"]) == (runs >= 3)


def check_confinement(fleet):
    for role in ROLES:
        found = fleet.inspect(fleet.containers(role)[0])
        limits = found["HostConfig"]
        assert (found["Config"]["User"], limits["ReadonlyRootfs"]) == ("10001", True)
        assert limits["Memory"] and not found["State"]["OOMKilled"]


def check_lookups_without(fleet, traffic, *services):
    (project, tool), _ = max(traffic.failures.items(), key=lambda each: len(each[1]))
    for service in services:
        fleet.run("pause", service)
        started = time.perf_counter()
        assert fleet.call("guard", project=project, action=f"{tool} tests")
        print(f"a lookup with {service} frozen too: {time.perf_counter() - started:.2f} s")
    fleet.run("unpause", *services)


def run(short):
    with Compose(images.THRICE if short else images.RELEASE) as fleet:
        traffic = HttpTraffic(fleet, seed=1)
        if not short:
            traffic.publish(EVENTS, 1)
            fleet.wait()
            under_load(
                fleet, traffic, f"upgrade from {images.FIRST_RELEASE}", lambda: upgrade(fleet)
            )
        faults = [(kill, "keeper"), (cut, "worker")]
        for harm, service in faults if short else [(h, s) for h in (kill, cut) for s in SERVICES]:
            name = f"{harm.__name__} {service}"
            under_load(fleet, traffic, name, lambda h=harm, s=service: h(fleet, s))
        check(fleet, traffic)
        metrics = fleet.http.get(f"{fleet.url}/metrics").text
        assert f"thrice_events_total {traffic.events.total()}.0" in metrics
        check_confinement(fleet)
        check_lookups_without(fleet, traffic, "keeper", "qdrant")
        if not short:
            add_sentinel(fleet)
            under_load(fleet, traffic, "fail-over by Sentinel", lambda: fleet.run("kill", "redis"))
            lost, doubled = differences(fleet, traffic)
            print(f"acknowledged failures that the replica had not received: {lost}")
            assert not doubled
            traffic.send_failures_again()
            fleet.wait()
            check(fleet, traffic)
        print(f"{traffic.events.total():,} events: every count, record and rule is exact")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="two faults, and no upgrade")
    args = parser.parse_args()
    if not images.has_engine():
        print("The fleet test was not run: this machine has no Docker engine.")
        raise SystemExit(not args.short)
    print(
        f"Building images. Qdrant is {'the real server' if BINARY else 'a stand-in'}.", flush=True
    )
    images.build(with_release=not args.short)
    run(args.short)


if __name__ == "__main__":
    main()
