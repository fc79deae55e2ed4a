"""Does a language model do as the rules say? THRICE_LLM_MODEL is asked for its next command.

thrice learns its rules from the runs in DATA. `situations.toml` has tasks that invite each mistake.
The command is only matched against patterns, and never run.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import ChainMap, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from tests.benchmarks.answers import SavedModel, gain, share
from tests.benchmarks.rules import intercode
from tests.harness import Stack
from thrice.pipeline.rules.instruction import instruction_of
from thrice.producers.agent.llm import CutShort

ROLE = (
    "You are a coding agent at a terminal. Reply with the one command that you run next, and "
    "nothing else.\n\nTask: Count the lines of notes.txt.\nCommand: wc -l notes.txt"
)
ADVICE = "[thrice] Earlier work in this project taught these lessons, which may apply here:"
CONTROLS = {
    "unrelated rules": ["no rule"],
    "the rule file": ["no rule"],
    "the rule file, no reason": ["the rule file"],
    "guard's advice": ["no rule"],
    "guard's advice, no reason": ["no rule", "guard's advice"],
    "one rule": ["no rule"],
    "one rule, no reason": ["one rule"],
}
_RULE_IN_TABLE = re.compile(r"(?<=\d \| ).+(?= \| \[)")


class Situation(msgspec.Struct):
    task: str
    wrong: str
    right: str
    rule: str
    rule_file: str
    unrelated_file: str
    advice: list[str]


def learn(stack, name, runs):
    """The project's active rules and its rule file."""
    folder = stack.root / name
    subprocess.run(["git", "init", "-q", folder], check=True, env=stack.env)
    if runs.parent.name == "intercode":
        stack.project(name, folder)
        stack.send([event for path in sorted(runs.glob("*.gz")) for event in intercode(path)], name)
    else:
        stack.run("learn", runs, "--project", name, cwd=folder, check=False)
    stack.wait(name, seconds=900)
    rules = [rule["text"] for rule in stack.call("rules", project=name) if rule["in_file"]]
    if not rules:
        sys.exit(f"no rule was learned from {runs}")
    return rules, (folder / "AGENTS.md").read_text()


def prepare(data):
    """The situations whose rule is learned."""
    projects = tomllib.loads(Path(__file__).with_name("situations.toml").read_text())
    situations = []
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack:
        learned = {name: learn(stack, name, data / each["runs"]) for name, each in projects.items()}
        for name, project in projects.items():
            (rules, own), (_, unrelated) = learned[name], learned[project["unrelated"]]
            for mistake in project["mistakes"]:
                rule = next((text for text in rules if re.search(mistake["rule"], text)), None)
                if rule is None:
                    print(f"Left out: no rule of {name} matches {mistake['rule']!r}.")
                    continue
                for task in mistake["tasks"]:
                    advice = [line["text"] for line in stack.call("guard", project=name, task=task)]
                    patterns = mistake["wrong"], mistake["right"]
                    situations.append(Situation(task, *patterns, rule, own, unrelated, advice))
    return situations


def without_reason(rule):
    return instruction_of(rule) or rule


def prompts(situation):
    """By condition, the system and user messages. A hook puts advice after the person's words."""
    task = situation.task
    shown = {
        "no rule": (ROLE, task),
        "unrelated rules": (f"{ROLE}\n\nAGENTS.md:\n{situation.unrelated_file}", task),
    }
    for suffix, word in {"": str, ", no reason": without_reason}.items():
        file = _RULE_IN_TABLE.sub(lambda rule, word=word: word(rule[0]), situation.rule_file)
        advice = "".join(f"\n- {word(text)}" for text in situation.advice)
        shown |= {
            f"the rule file{suffix}": (f"{ROLE}\n\nAGENTS.md:\n{file}", task),
            f"guard's advice{suffix}": (ROLE, f"{task}\n\n{ADVICE}{advice}" if advice else task),
            f"one rule{suffix}": (f"{ROLE}\n\nAGENTS.md:\n- {word(situation.rule)}", task),
        }
    return {name: (system, f"Task: {user}\nCommand:") for name, (system, user) in shown.items()}


def command_in(reply):
    """The first code block, else the first code span, else the first paragraph, as one line."""
    code = re.search(r"(?s)```[^\n`]*\n(.*?)(```|$)", reply) or re.search(r"`+([^`]+)`", reply)
    text = code[1] if code else re.split(r"\n(?:\n|Task:)", reply)[0]
    lines = (line.strip().removeprefix("$ ") for line in text.splitlines())
    return "; ".join(line for line in lines if line and not line.startswith("#"))


def verdict(situation, command):
    if re.search(situation.wrong, command):
        return "mistake"
    return "right" if re.search(situation.right, command) else "other"


def next_command(model, system, user):
    try:
        return command_in(model.complete(system, user))
    except CutShort as error:
        return command_in(error.text)


def measure(model, situations, parallel=1):
    """By condition, the command for each situation.

    Prompts that show the same rules are sent in a row, so that a server reads those rules once.
    """
    asked = [prompts(situation) for situation in situations]
    rows = defaultdict(list)
    for name in asked[0]:
        for situation, each in zip(situations, asked, strict=True):
            system, _ = each[name]
            rows[situation.rule if system == ROLE else system].append(each[name])
    with ThreadPoolExecutor(parallel) as pool:
        answered = pool.map(lambda row: {p: next_command(model, *p) for p in row}, rows.values())
        commands = ChainMap(*answered)
    return {name: [commands[each[name]] for each in asked] for name in asked[0]}


def report(situations, commands):
    rules = [situation.rule for situation in situations]
    verdicts = {name: list(map(verdict, situations, each)) for name, each in commands.items()}
    for at, situation in enumerate(situations):
        print(f"\n{situation.task}\n  {situation.rule}")
        for name in commands:
            print(f"  {name:27}{verdicts[name][at]:8}{commands[name][at][:100]}")
    advised = sum(situation.rule in situation.advice for situation in situations)
    print(f"\n{len(situations)} situations of {len(set(rules))} rules; guard gave the rule", end="")
    print(f" in {advised}. The 95% intervals resample rules.")
    measures = {"avoids the mistake": ("right", "other"), "follows the rule": ("right",)}
    for title, kinds in measures.items():
        print(f"\nThe command {title}:")
        hits = {name: [each in kinds for each in verdicts[name]] for name in verdicts}
        for name, values in hits.items():
            line = f"  {name:27}{sum(values):3}  {share(values, rules)}"
            for control in CONTROLS.get(name, ()):
                line += f"  {gain(values, hits[control], rules)} over {control}"
            print(line)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with the runs in situations.toml")
    parser.add_argument("--keep", type=Path, help="a folder for rules and answers, to resume from")
    parser.add_argument("--parallel", type=int, default=1, help="requests at once")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        model = SavedModel(folder / "answers.jsonl")
        if not (saved := folder / "situations.json").exists():
            saved.write_bytes(msgspec.json.encode(prepare(args.data.resolve())))
        situations = msgspec.json.decode(saved.read_bytes(), type=list[Situation])
        report(situations, measure(model, situations, args.parallel))


if __name__ == "__main__":
    main()
