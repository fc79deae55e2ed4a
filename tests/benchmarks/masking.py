"""How much of a data folder's text is masked, and what that costs.

The figures are an upper bound on mistakes: whatever is masked counts, real secrets and addresses
too. `--show` lists it. Ordinary things that are found by their own forms must survive.
"""

import argparse
import re
import time
from collections import Counter, defaultdict
from pathlib import Path
from unittest import mock

from tests.benchmarks.readers import free_text
from thrice.pipeline.safety.private import random_values, shown
from thrice.producers.environment.masking import masked
from thrice.producers.events import text, values
from thrice.producers.readers import Refusal, UnknownFormat, read
from thrice.producers.redact import redact
from thrice.producers.redact.personal import KINDS, findings
from thrice.producers.redact.randomness import UUID
from thrice.producers.redact.secrets import secrets

ORDINARY = {
    "commit hashes": r"\b[0-9a-f]{40}\b|(?m:(?<=^commit )|^)(?=[a-f]*\d)[0-9a-f]{7,12}(?= \w)",
    "git@ remotes": r"\bgit@[\w.-]+[:/][\w./-]+",
    "UUIDs in paths": rf"/{UUID}",
    "package@version": r"(?<![\w.-])[a-z][\w.-]*@[\^~v]?\d+\.\d[\w.-]*",
}


def events_in(folder, left_out):
    """As the readers find them, with nothing taken out."""
    paths = (path for path in sorted(folder.rglob("*")) if not left_out & set(path.parts))
    with mock.patch.object(text, "redact", str), mock.patch.object(values, "without_secrets", dict):
        for path in filter(Path.is_file, paths):
            try:
                yield from (item for item in read(path) if not isinstance(item, Refusal))
            except UnknownFormat:
                continue


def finds(given):
    """What each stage takes out, as `(kind, value)`."""
    yield from (("secret", given[start:end]) for start, end in set(secrets(given)))
    given = redact(given)
    yield from ((kind, given[start:end]) for start, end, kind in set(findings(given, KINDS)))
    yield from (("random-looking", given[start:end]) for start, end in random_values(given))


def microseconds(work, items, events):
    def once():
        started = time.process_time()
        for item in items:
            work(item)
        return time.process_time() - started

    return min(once() for _ in range(3)) / events * 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of agents' runs; all that load are used")
    parser.add_argument("--without", default="", help="names of folders, with commas between")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="values of each kind")
    args = parser.parse_args()
    events = list(events_in(args.data, set(args.without.split(","))))
    texts = [each for event in events for each in free_text(event)]
    if not texts:
        parser.error(f"{args.data} holds no runs that can be read")

    found, present, lost = defaultdict(Counter), Counter(), defaultdict(Counter)
    for each in texts:
        for kind, value in finds(each):
            found[kind][value] += 1
        after = shown(each)
        for name, form in ORDINARY.items():
            things = Counter(re.findall(form, each))
            present[name] += things.total()
            if after != each:
                lost[name] += things - Counter(re.findall(form, after))

    size = sum(map(len, texts))
    print(f"{len(events):,} events, {size:,} characters\n")
    print(f"{'masked':18}{'places':>9}{'distinct':>10}{'of the text':>13}")
    for kind in ("secret", *KINDS, "random-looking"):
        share = sum(len(value) * count for value, count in found[kind].items()) / size
        print(f"{kind:18}{found[kind].total():9,}{len(found[kind]):10,}{share:13.4%}")
    print(f"\n{'must survive':18}{'places':>9}{'lost':>10}")
    for name in ORDINARY:
        print(f"{name:18}{present[name]:9,}{lost[name].total():10,}")
    sample = events[:: max(1, len(events) // 20_000)]
    pieces = [each for event in sample for each in free_text(event)]
    print(f"\nCPU µs for each event: redaction {microseconds(redact, pieces, len(sample)):.0f}")
    print(f"masking {microseconds(lambda event: masked(event, KINDS), sample, len(sample)):.0f}")
    for kind, counts in (found | lost).items() if args.show else ():
        print(f"\n## {kind}")
        print(*(f"{n:6} {value[:80]!r}" for value, n in counts.most_common(args.show)), sep="\n")


if __name__ == "__main__":
    main()
