"""Would a real team keep the rules? Each team's history is learned in an empty repository.

DATA/teams/NAME has `history/` and `lessons.json`, the key, whose lessons each have a `regex`.
A rule is good if it matches a lesson that no earlier rule matched: active rules first, then the
queue of the first 12 held ones. Advice is what `guard` says to 30 of the team's typed prompts.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from tests.harness import THRICE, Stack
from thrice.producers.readers import Refusal, read

QUEUE, PROMPTS = 12, 30
SIGNALS = {"machine": ("error", "lint", "path"), "people's": ("request", "correction")}
FIGURES = {
    "active rules that are good": ("good active", "active"),
    "queued rules that are good": ("good held", "held"),
    "machine lessons found": ("found machine", "machine"),
    "people's lessons found": ("found people's", "people's"),
    "advice that is a lesson": ("good advice", "advice"),
}


def typed_prompts(team):
    events = (e for path in sorted(team.glob("history/**/*.*")) for e in read(path))
    texts = sorted(
        {e["text"] for e in events if not isinstance(e, Refusal) and e.get("role") == "user"}
    )
    return random.Random(0).sample(texts, min(PROMPTS, len(texts)))


def score(rules, advice, lessons):
    """The counts, and each rule with whether it is good."""

    def matched(text):
        return {nth for nth, lesson in enumerate(lessons) if re.search(lesson["regex"], text)}

    counts, found, verdicts = Counter(), set(), []
    held = [rule for rule in rules if rule["status"] == "held"][:QUEUE]
    for rule in [rule for rule in rules if rule["status"] == "active"] + held:
        good = bool(matched(rule["text"]) - found)
        found |= matched(rule["text"])
        counts.update({rule["status"]: 1, f"good {rule['status']}": int(good)})
        verdicts.append((rule, good))
    for nth, lesson in enumerate(lessons):
        for kind, signals in SIGNALS.items():
            if lesson["signal"] in signals and not lesson["needs_llm"]:
                counts.update({kind: 1, f"found {kind}": int(nth in found)})
    counts.update({"advice": len(advice), "good advice": sum(bool(matched(a)) for a in advice)})
    return counts, verdicts


def peak_memory(stack, stop, peak):
    """Keep in `peak` the most that all processes with the stack's home have held, in MB."""
    home = f"THRICE_HOME={stack.data}".encode()
    while not stop.wait(0.5):
        total = 0
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if home in (process / "environ").read_bytes() or process.name in peak["pids"]:
                    total += int(
                        re.search(r"Pss: +(\d+)", (process / "smaps_rollup").read_text())[1]
                    )
            except (OSError, TypeError):
                continue
        peak["MB"] = max(peak["MB"], total // 1024)


def measure(program, teams, prompts):
    """By team, the counts and the verdicts; and the seconds and megabytes that `learn` took."""
    results, seconds = {}, 0
    with tempfile.TemporaryDirectory() as root, Stack(root, program=program) as stack:
        pids = {str(process["pid"]) for process in stack.call("status")["processes"]}
        stop, peak = threading.Event(), {"MB": 0, "pids": pids}
        threading.Thread(target=peak_memory, args=(stack, stop, peak), daemon=True).start()
        for team in teams:
            folder = stack.root / team.name
            subprocess.run(["git", "init", "-q", folder], check=True, env=stack.env)
            started = time.perf_counter()
            stack.run("learn", team / "history", "--project", team.name, cwd=folder, check=False)
            seconds += time.perf_counter() - started
            rules = stack.json("rules", "--project", team.name, cwd=folder)
            answers = (stack.call("guard", project=team.name, task=each) for each in prompts[team])
            advice = [line["text"] for answer in answers for line in answer]
            lessons = json.loads((team / "lessons.json").read_text())
            results[team.name] = score(rules, advice, lessons)
        stop.set()
    return results, seconds, peak["MB"]


def share(counts, part, whole):
    ratio = f"{counts[part] / counts[whole]:.2f}" if counts[whole] else "-"
    return f"{ratio} ({counts[part]}/{counts[whole]})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds teams/")
    parser.add_argument("--teams", help="only these, with commas between")
    parser.add_argument("--beside", metavar="PROGRAM", help="another release's `thrice`")
    args = parser.parse_args()
    teams = sorted(path.parent.resolve() for path in args.data.glob("teams/*/lessons.json"))
    teams = [team for team in teams if not args.teams or team.name in args.teams.split(",")]
    if not teams:
        parser.error(f"{args.data} holds no such teams/NAME/lessons.json")
    prompts = {team: typed_prompts(team) for team in teams}

    programs = {"this checkout": THRICE} | ({"release": args.beside} if args.beside else {})
    measured = {name: measure(program, teams, prompts) for name, program in programs.items()}
    for team, (counts, verdicts) in measured["this checkout"][0].items():
        print(f"\n## {team}: " + ", ".join(share(counts, *pair) for pair in FIGURES.values()))
        for rule, good in verdicts:
            print(
                f"{'good' if good else '    '} {rule['status']:6} {rule['count']:3}x {rule['text']}"
            )
    print(f"\n{len(teams)} teams{'':21}" + "".join(f"{name:>18}" for name in measured))
    totals = [sum((c for c, _ in each[0].values()), Counter()) for each in measured.values()]
    for title, pair in FIGURES.items():
        print(f"{title:28}" + "".join(f"{share(counts, *pair):>18}" for counts in totals))
    costs = (f"{seconds:.0f} s, {megabytes} MB" for _, seconds, megabytes in measured.values())
    print(f"{'learn':28}" + "".join(f"{cost:>18}" for cost in costs))


if __name__ == "__main__":
    main()
