"""Print the rules that unlabelled runs yield, to be read as the owner of the rule file would.

Each folder in DATA that holds runs in a format that thrice reads is one project. InterCode's
results, which thrice does not read, are converted here, one project for each environment.
"""

import gzip
import json
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.harness import Stack
from thrice.producers.readers import Refusal, UnknownFormat, read


def intercode(path):
    """The events of an InterCode results file, whose folder names the tool."""
    tool = path.parent.name
    for number, run in json.loads(gzip.decompress(path.read_bytes())).items():
        episode, turns = f"{path.name}:{number}", run["turn_history"]
        yield {"kind": "task", "id": episode, "episode": episode, "goal": run["query"]}
        steps = zip(turns["actions"], turns["observations"], turns["valid_action"], strict=False)
        for index, (action, output, valid) in enumerate(steps):
            if action.startswith("execute["):
                action = action.removeprefix("execute[").rpartition("]")[0]
            step = {"kind": "step", "id": f"{episode}:{index}", "episode": episode, "tool": tool}
            ended = {"exit_code": int(not valid)} if tool == "bash" else {}
            yield step | {"input": action, "output": str(output)} | ended


def projects(data):
    events = defaultdict(list)
    for path in sorted(data.glob("*/**/*.gz")):
        folder = path.relative_to(data).parts[0]
        if folder == "intercode":
            events[f"{folder}-{path.parent.name}"] += intercode(path)
        elif "__" not in path.name and folder != "teams":  # other benchmarks print those
            try:
                found = [event for event in read(path) if not isinstance(event, Refusal)]
            except UnknownFormat:
                continue
            events[folder] += found
    return events


def main(data):
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack:
        for name, events in projects(data).items():
            project = stack.project(name)
            stack.send(events, name)
            stack.wait(name, stages=["count", "archive", "reweigh", "group"])
            withheld = Counter(p["reason"] for p in project.patterns() if p["reason"])
            print(f"\n## {name}\n\n{len(events)} events; patterns withheld: {dict(withheld)}\n")
            for rule in project.rules():
                print(f"- ({rule['count']}, {rule['status']}) {rule['text']}")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit("DATA must be a folder of data sets")
    main(Path(sys.argv[1]))
