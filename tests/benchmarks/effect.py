"""How often is a rule called working when agents obey it, and when they never saw it?

Takes the folder that holds `mini-swe-agent-swebench`. Without one, only the simulation runs.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from tests.harness import Stack
from tests.pipeline.rules.effect.fleets import crossing, effect_of, fleet, verdicts
from thrice.producers.readers import read

SEED = 2026
RULES = 10_000
SHUFFLES = 500


def show(name, found):
    counts = Counter(found)
    shares = (f"{counts[v] / len(found):6.1%} {v}" for v in ("working", "no effect", "too early"))
    print(f"{name:<52}{len(found):>7,} rules ", *shares)


def simulate():
    print("Simulation: 200 episodes after the third hit")
    for share, obedience in ((0.2, 1), (0.2, 0.9), (0.2, 0), (0.05, 0), (0.01, 0), (0.6, 0)):
        found = verdicts(SEED, RULES, share, obedience)
        show(f"  mistake in {share:.0%}, obeyed {obedience:.0%} of the time", found)
    random = np.random.default_rng(SEED)
    ever = 0
    for hits, at in (fleet(random, 0.2, 0) for _ in range(RULES // 10)):
        ends = range(at + 11, len(hits) + 1, 10)
        ever += any(effect_of(hits[:end], at).verdict == "working" for end in ends)
    print(f"  ignored, and asked every 10 episodes: {ever / (RULES // 10):.1%} are ever working")


def stack_verdicts(projects):
    rules = [rule for project in projects for rule in project.rules()]
    return [rule["effect"]["verdict"] for rule in rules if rule["status"] == "active"]


def replay(stack, prefix, runs, project_of):
    """One run after the other, as if each were happening now and could have read the rules."""
    projects = {}
    for name, events in runs.items():
        key = f"{prefix}-{project_of(name)}"
        projects[key] = projects.get(key) or stack.project(key)
        projects[key].publish(*({**event, "time": None} for event in events))
    return list(projects.values())


def hits_of_rules(project, episodes):
    hit = defaultdict(set)
    for record in project.records():
        hit[record["pattern"]].add(record["episode"])
    active = [rule for rule in project.rules() if rule["status"] == "active"]
    return [np.isin(episodes, list(hit[rule["pattern"]])) for rule in active]


def shuffled(rules, random):
    orders = (random.permutation(hits) for hits in rules for _ in range(SHUFFLES))
    return [effect_of(hits, at).verdict for hits in orders if (at := crossing(hits))]


def obeyed(rules, random):
    """Runs in a random order until the third hit, and then 200 without the mistake."""
    orders = (random.permutation(hits) for hits in rules for _ in range(SHUFFLES))
    return [
        effect_of(np.append(hits[: at + 1], [False] * 200), at).verdict
        for hits in orders
        if (at := crossing(hits))
    ]


def real_runs(folder):
    runs = {path.name: list(read(path)) for path in sorted(folder.glob("trajs/**/*.json*"))}
    runs = dict(sorted(runs.items(), key=lambda run: run[1][0]["time"]))
    print(f"\nReplay of {len(runs)} runs whose agents never saw a rule, in the order they ran")
    random = np.random.default_rng(SEED)
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack:
        imported = stack.project("imported")
        imported.run("learn", folder.resolve() / "trajs", "--project", imported.name)
        show("  imported with thrice learn", stack_verdicts([imported]))
        apart = replay(stack, "live", runs, lambda name: name.partition("__")[0])
        show("  as if live, a project for each code base", stack_verdicts(apart))
        together = replay(stack, "mixed", runs, lambda name: "all")
        show("  as if live, all code bases in one project", stack_verdicts(together))
        rules = hits_of_rules(together[0], [events[0]["episode"] for events in runs.values()])
    show(f"  its {len(rules)} rules in {SHUFFLES} other orders", shuffled(rules, random))
    if common := [hits for hits in rules if hits.mean() >= 0.2]:
        show(f"  the {len(common)} in a fifth of runs or more, if obeyed", obeyed(common, random))


if __name__ == "__main__":
    simulate()
    if sys.argv[1:]:
        real_runs(Path(sys.argv[1]) / "mini-swe-agent-swebench")
