"""What one `Client.publish` costs the agent's thread, with Redis there and with Redis away."""

import logging
import os
import statistics
import tempfile
import time

from tests.producers.servers import BareRedis
from thrice.producers import Client

CALLS = 10_000
TARGET_MICROSECONDS = 50


def costs(url, output_bytes, pause):
    """Microseconds of wall time for each call, so waiting for the sending thread counts too."""
    output = ("collected 12 items in tests/cart\n" * 1000)[:output_bytes]
    step = {"kind": "step", "episode": "run-7", "tool": "bash", "input": "pytest", "output": output}
    found = []
    with Client("shop", url=url) as client:
        for _ in range(CALLS):
            started = time.perf_counter()
            client.publish(step)
            found.append((time.perf_counter() - started) * 1e6)
            if pause:
                time.sleep(pause)
    assert client.lost == 0
    return found


def main():
    logging.disable(logging.WARNING)
    print(f"µs a call over {CALLS:,} calls; the target is {TARGET_MICROSECONDS}")
    print(f"{'Redis':6} {'output':>7} {'pace':>12} {'median':>7} {'mean':>7} {'p99':>7}")
    for state in ("there", "away"):
        for output_bytes, pause in ((1000, 0), (1000, 0.0005), (10_000, 0.0005)):
            with tempfile.TemporaryDirectory() as home, BareRedis() as server:
                os.environ["THRICE_HOME"] = home
                if state == "there":
                    server.start()
                found = costs(server.url, output_bytes, pause)
            pace = f"{pause * 1000} ms apart" if pause else "flat out"
            middle, mean = statistics.median(found), statistics.mean(found)
            slow = statistics.quantiles(found, n=100)[-1]
            print(f"{state:6} {output_bytes:7} {pace:>12} {middle:7.1f} {mean:7.1f} {slow:7.1f}")


if __name__ == "__main__":
    main()
