"""Whether a second service or worker adds to a fleet, in containers beside a Qdrant server.

Each is held to a share of a core, as if it had a small machine to itself: else, on few cores, one
would take all that Redis, Qdrant and the keeper leave. Runs with one and with two alternate.
"""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import httpx

from tests.benchmarks.load import arguments, show
from tests.benchmarks.lookup import phrases, reports
from tests.containers import images
from tests.containers.compose import Compose
from tests.containers.images import docker

CORE_SHARE, ROUNDS, LOOKUPS, CAUSES = 0.3, 3, 100, 200


def second(fleet, service):
    """Beside the first, but with no port of the machine's."""
    return fleet.run("run", "--detach", "--no-deps", service).split()[-1]


def lookups(fleet, urls, source):
    def ask(url, task):
        assert fleet.http.post(f"{url}/v1/guard", json={"project": "p", "task": task}).is_success

    started, count = time.perf_counter(), LOOKUPS * len(urls)
    with ThreadPoolExecutor(2 * len(urls)) as agents:
        list(agents.map(ask, cycle(urls), list(islice(source, count))))
    return count / (time.perf_counter() - started)


def causes(fleet, project, source):
    events, started = list(reports(islice(source, CAUSES))), time.perf_counter()
    fleet.http.post(f"{fleet.url}/v1/events?project={project}", json=events).raise_for_status()
    while fleet.call("wait", project=project, stages=["count", "archive", "group"])["stage"]:
        pass
    return CAUSES / (time.perf_counter() - started)


def compare(name, rates, target):
    one, two = (statistics.median(each) for each in zip(*rates, strict=True))
    show(f"{name} a second, with one and with two", f"{one:.0f}, {two:.0f}")
    show("  times", f"{two / one:.2f}", f"target: {target}")


def run(data, quick):
    source = phrases(data)
    images.build(with_release=False)
    with Compose() as fleet:
        services = [*fleet.containers("service"), second(fleet, "service")]
        workers = fleet.containers("worker")
        for _ in range(3):
            causes(fleet, "p", source)
        urls = [f"http://{fleet.address(container)}:7333" for container in services]
        fleet.http = httpx.Client(headers=fleet.http.headers, timeout=60)
        lookups(fleet, urls, source)
        docker("update", f"--cpus={CORE_SHARE}", *services, *workers)
        rounds = [
            (lookups(fleet, urls[:1], source), lookups(fleet, urls, source)) for _ in range(ROUNDS)
        ]
        compare("lookups", rounds, 1.6)
        docker("rm", "--force", services[1])
        docker("update", "--cpus=1", services[0])

        def with_one(project):
            docker("pause", workers[1])
            time.sleep(7)  # until its leases have lapsed
            rate = causes(fleet, project, source)
            docker("unpause", workers[1])
            time.sleep(3)
            return rate

        rounds = [(with_one(f"a{n}"), causes(fleet, f"b{n}", source)) for n in range(ROUNDS)]
        compare("new causes", rounds, 1.5)


if __name__ == "__main__":
    run(**vars(arguments(__doc__)))
