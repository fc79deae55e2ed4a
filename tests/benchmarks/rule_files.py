"""Do real instruction files come through a rule's whole life unharmed, and how fast is a write?

Takes a folder of files named `owner__repo__NAME.txt`, or simply NAME.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from tests.pipeline.files.samples import NOON, only_gained, rule, settle, without_line
from thrice.pipeline.model.settings import FORMATS

RULES = [rule(f"Run step {n} with `make s{n} | tee log`.", promoted=NOON + n) for n in range(20)]


def trial(path, format, seconds):
    """Add rules one by one, edit one, delete one, withdraw all. Returns what went wrong."""
    original = path.read_bytes()
    rules = []
    for each in RULES:
        rules.append(each)
        start = time.perf_counter()
        written = settle(path, format, rules)
        seconds.append(time.perf_counter() - start)
        if each.id not in written.placed:
            return "a rule was left out"
        if not only_gained(original, path.read_bytes()):
            return "the owner's bytes changed"
    if settle(path, format, rules).changed:
        return "a second write changed the file"
    grown = path.read_bytes()
    text = grown.decode(errors="surrogateescape").replace("Run step 3 ", "Never run step 3 ")
    path.write_bytes(without_line(text, "Run step 9 ").encode(errors="surrogateescape"))
    settle(path, format, rules)
    if not rules[3].text.startswith("Never") or rules[9].status != "retired":
        return "a change by hand was missed"
    path.write_bytes(grown)
    settle(path, format, [replace(each, status="held") for each in RULES])
    if path.read_bytes().rstrip(b"\r\n") != original.rstrip(b"\r\n"):
        return "something was left behind"
    return None


def main(folder):
    sources = sorted(path for path in Path(folder).iterdir() if path.is_file())
    seconds, faults = [], 0
    for source in sources:
        for format in FORMATS:
            with tempfile.TemporaryDirectory() as scratch:
                path = Path(scratch, source.name.removesuffix(".txt").split("__")[-1])
                path.write_bytes(source.read_bytes())
                if fault := trial(path, format, seconds):
                    faults += 1
                    print(f"{source.name} as {format}: {fault}")
    trials = len(sources) * len(FORMATS)
    cuts = statistics.quantiles(seconds, n=100)
    print(f"{trials - faults} of {trials} trials unharmed ({len(sources)} files, four formats)")
    print(f"one write: median {cuts[49] * 1e3:.1f} ms, p99 {cuts[98] * 1e3:.1f} ms")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
