"""Are the rules worth reading? Labelled runs go through a real stack, beside two baselines.

A rule is good if at least 60% of its pattern's labelled records are one `mistake` cause. A second
rule for a cause is junk, and a pattern that is mostly `unsure` is left out.
"""

import argparse
import json
import re
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig

from tests.benchmarks import corrections
from tests.harness import Stack
from thrice.producers.readers import Refusal, read

THRESHOLD = 3
PURITY = 0.6


@dataclass
class Run:
    project: str
    events: list
    labels: dict
    """By event id: a mistake's cause, or else the step's class."""

    def failures(self):
        return [event for event in self.events if event["id"] in self.labels]


class Thrice:
    name = "thrice"

    def __init__(self, stack, project):
        self.project = stack.project(project)

    def learn(self, run):
        self.project.stack.send(run.events, self.project.name)

    def rules(self):
        """Each rule's text, and the ids of its events, by the rule's id."""
        self.project.stack.wait(self.project.name, stages=["count", "archive", "reweigh", "group"])
        events = defaultdict(list)
        for record in self.project.records():
            events[record["pattern"]].append(record["event"])
        active = (rule for rule in self.project.rules() if rule["status"] == "active")
        return {rule["id"]: (rule["text"], events[rule["pattern"]]) for rule in active}

    def guard(self, error):
        return next((advice["rule"] for advice in self.project.call("guard", error=error)), None)


class EqualLine:
    """Group failed steps by their last line, and promote a group seen in three runs."""

    name = "equal last line"

    def __init__(self, stack, project):
        self.groups = defaultdict(list)

    def learn(self, run):
        for event in run.failures():
            self.groups[self.add(last_line(event["output"]))].append(event)

    def rules(self):
        return {
            key: (self.text(key), [event["id"] for event in events])
            for key, events in self.groups.items()
            if len({event["episode"] for event in events}) >= THRESHOLD
        }

    def guard(self, error):
        return last_line(error)

    def add(self, line):
        return line

    def text(self, key):
        return key


class Drain(EqualLine):
    """The same, with the last lines grouped into templates by drain3 at its defaults."""

    name = "drain3"

    def __init__(self, stack, project):
        super().__init__(stack, project)
        self.miner = TemplateMiner(config=TemplateMinerConfig())

    def guard(self, error):
        cluster = self.miner.match(last_line(error), full_search_strategy="fallback")
        return cluster and cluster.cluster_id

    def add(self, line):
        return self.miner.add_log_message(line)["cluster_id"]

    def text(self, key):
        return self.miner.drain.id_to_cluster[key].get_template()


def last_line(output):
    return output.strip().rpartition("\n")[2].strip()


def load(data):
    """The labelled runs by project, and each project's causes."""
    causes, labels = defaultdict(dict), defaultdict(dict)
    for path in sorted(data.glob("labels/causes-*.json")):
        for project, found in json.loads(path.read_text()).items():
            causes[project] |= found
    for path in sorted(data.glob("labels/errors-*.jsonl")):
        for label in map(json.loads, path.read_text().splitlines()):
            labels[label["run"]][str(label["message"])] = label["cause"] or label["class"]
    runs = defaultdict(list)
    for path in sorted(data.rglob("*__*.traj.json*"), key=lambda path: path.name):
        name = path.name.partition(".traj")[0]
        project = name.partition("__")[0]
        if project in causes:
            events = [event for event in read(path) if not isinstance(event, Refusal)]
            by_id = {e["id"]: labels[name].get(e["id"].rpartition(":")[2]) for e in events}
            runs[project].append(Run(project, events, {k: v for k, v in by_id.items() if v}))
    return runs, causes


def judge(rules, labels, causes):
    """The id of the good rule for each cause, and the ids of the junk."""
    good, junk = {}, []
    for id, (_, events) in sorted(rules.items(), key=lambda rule: -len(rule[1][1])):
        tally = Counter(labels[event] for event in events if event in labels)
        if tally["unsure"] * 2 > tally.total():
            continue
        label, count = tally.most_common(1)[0] if tally else (None, 0)
        if label in causes and label not in good and count >= PURITY * tally.total():
            good[label] = id
        else:
            junk.append(id)
    return good, junk


def measure(learner, runs, causes, totals):
    """Replay a project's runs in order, asking about each mistake before it is learned."""
    labels = {id: label for run in runs for id, label in run.labels.items()}
    for run in runs:
        if mistakes := [event for event in run.failures() if labels[event["id"]] in causes]:
            good, _ = judge(learner.rules(), labels, causes)
            for event in mistakes:
                if (cause := labels[event["id"]]) in good:
                    totals["repeats"] += 1
                    totals["guarded"] += learner.guard(event["output"]) == good[cause]
        learner.learn(run)

    rules = learner.rules()
    good, junk = judge(rules, labels, causes)
    totals.update(good=len(good), rules=len(good) + len(junk))
    seen = Counter(label for run in runs for label in set(run.labels.values()))
    for cause, about in causes.items():
        if seen[cause] >= THRESHOLD and about["fix_regex"]:
            text = rules[good[cause]][0] if cause in good else ""
            totals["causes"] += 1
            totals["covered"] += cause in good
            totals["fixed"] += bool(re.search(about["fix_regex"], text, re.IGNORECASE))
    return [(cause, rules[id][0]) for cause, id in good.items()] + [
        ("junk", rules[id][0]) for id in junk
    ]


def share(totals, part, whole):
    ratio = f"{totals[part] / totals[whole]:.2f}" if totals[whole] else "-"
    return f"{ratio} ({totals[part]}/{totals[whole]})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds labels/ and the runs")
    data = parser.parse_args().data
    runs, causes = load(data)
    if not runs:
        parser.error(f"{data} holds no labels/causes-*.json with runs to match")

    results = {}
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack:
        for kind in (Thrice, EqualLine, Drain):
            totals = results[kind.name] = Counter()
            for project in runs:
                rules = measure(kind(stack, project), runs[project], causes[project], totals)
                for verdict, text in rules if kind is Thrice else ():
                    print(f"{project}: [{verdict}] {text}")

    print(f"\n{sum(map(len, runs.values()))} runs in {len(runs)} projects")
    print(f"{'':36}" + "".join(f"{name:>18}" for name in results))
    for title, part, whole in (
        ("rule precision", "good", "rules"),
        ("causes that get a rule", "covered", "causes"),
        ("causes whose rule states the fix", "fixed", "causes"),
        ("later repeats: guard gives the rule", "guarded", "repeats"),
    ):
        print(f"{title:36}" + "".join(f"{share(t, part, whole):>18}" for t in results.values()))
    if corrections.load_labels(data):
        found, lasting = corrections.measure(data)
        print(f"\ncorrections  {found}\nlasting      {lasting}")


if __name__ == "__main__":
    main()
