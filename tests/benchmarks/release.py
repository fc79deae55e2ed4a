"""One worker's events a second, beside another release's on the same events. Runs alternate."""

import argparse
import statistics
from pathlib import Path

from tests.benchmarks.load import show
from tests.benchmarks.throughput import thrice
from tests.harness import THRICE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of agents' runs; all that load are used")
    parser.add_argument("--beside", metavar="PROGRAM", required=True, help="its `thrice`")
    parser.add_argument("--quick", action="store_true", help="smaller sizes, for tuning")
    args = parser.parse_args()
    events, rounds = (50_000, 2) if args.quick else (100_000, 5)
    programs = {"this checkout": THRICE, "release": args.beside}
    rates = {name: [] for name in programs}
    for _ in range(rounds):
        for name, program in programs.items():
            rates[name].append(thrice(args.data, events, program=program)[0])
    for name, found in rates.items():
        spread = f"{min(found):,.0f} to {max(found):,.0f}"
        show(f"{name}, events a second, median", f"{statistics.median(found):,.0f}", spread)
    ours, theirs = map(statistics.median, rates.values())
    show("this checkout / release", f"{ours / theirs:.2f}", "target: 0.9")


if __name__ == "__main__":
    main()
