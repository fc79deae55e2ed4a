"""Scenes from many toolchains, each with a snapshot of what is learned from it.

A scene's `verdict` says what a person would conclude, and `missed` how thrice falls short of that.
Its snapshot is `rules` (active), `held`, and `reasons` (of the patterns that reached the threshold
with no rule); one left out is empty. The scenes and verdicts are model-made.
Each of its `runs` plays `steps` once for every value of `x`, which fills `{x}` and, capitalised,
`{X}`. A step is `run`, `edit`, `write`, `read` or `tool`, and `out = "@name"` takes a text from the
file's `[out]`. A `cwd` on a run is that of its steps, unless they name their own.
"""

import tomllib
from pathlib import Path

import pytest

from tests.pipeline.learner import Team, call, edit


def event(step, outputs, x):
    def fill(value):
        if not isinstance(value, str):
            return value
        text = outputs[value[1:]] if value.startswith("@") and value[1:].isidentifier() else value
        return text.replace("{x}", x).replace("{X}", x.capitalize())

    step = {key: fill(value) for key, value in step.items()}
    out = step.pop("out", "")
    match step:
        case {"edit": path, "old": old, "new": new, **rest}:
            return edit(path, old, new) | rest
        case {"edit": path, **rest}:
            return edit(path, "total", f"{x}_total") | rest
        case {"write": path, "text": text, **rest}:
            return call("Write", {"file_path": path, "content": text}, error=False, **rest)
        case {"read": path, "missing": True, **rest}:
            return call("Read", {"file_path": path}, "File does not exist.", error=True, **rest)
        case {"read": path, **rest}:
            return call("Read", {"file_path": path}, out or "1\t…", error=False, **rest)
        case {"tool": tool, "input": arguments, **rest}:
            return call(tool, {key: fill(value) for key, value in arguments.items()}, out, **rest)
        case {"run": command, "escalated": True, **rest}:
            arguments = {"cmd": command, "sandbox_permissions": "require_escalated"}
        case {"run": command, **rest}:
            arguments = {"command": command}
    if not (rest.get("refused") or rest.get("unsure")):
        rest["exit_code"] = rest.pop("code", 0)
    return call("Bash", arguments, out, **rest)


def scenes():
    for file in sorted(Path(__file__).parent.glob("*.toml")):
        corpus = tomllib.loads(file.read_text(encoding="utf-8"))
        for scene in corpus["scene"]:
            runs = []
            for run in scene["runs"]:
                where = {"cwd": run["cwd"]} if "cwd" in run else {}
                for x in run["x"]:
                    runs.append([event(where | step, corpus["out"], x) for step in run["steps"]])
            yield pytest.param(scene, runs, id=f"{file.stem}: {scene['name']}")


def snapshot(team):
    reasons = [pattern.reason for pattern in team.patterns.values()]
    return {
        "rules": sorted(team.rules),
        "held": sorted(team.with_status("held")),
        "reasons": sorted(
            each for each in reasons if each not in (None, "held", "below_threshold")
        ),
    }


@pytest.mark.parametrize(("scene", "runs"), list(scenes()))
def test_a_scene_teaches_the_same_in_turn_and_interleaved(scene, runs):
    expected = {key: sorted(scene.get(key, [])) for key in ("rules", "held", "reasons")}
    in_turn = Team()
    for run in runs:
        in_turn.run(*run)
    assert snapshot(in_turn) == expected, scene["verdict"]
    assert snapshot(Team().interleave(*runs)) == expected, scene["verdict"]
