"""An agent that reads its notes, which quote old errors, has not failed."""

import pytest

from thrice.pipeline.detection.outcome import outcome_of
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.parsing.calls import call_of
from thrice.producers.readers.results import judged

NOTES = [
    "# Memory\n- `tox` gave `bash: tox: command not found`, so use uv.\n",
    "Error: tox is missing\n\nSeen twice:\nTraceback (most recent call last):\nNo module named tox",
    "## tox\n```\nbash: tox: command not found\n```\n",
    "Seen last week:\nbash: nox: command not found",
]


def outcome(tool, given, **result):
    event = {"kind": "step", "tool": tool, "input": given, **result}
    return outcome_of(event, call_of(event), Overrides())


@pytest.mark.parametrize("notes", NOTES)
@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("bash", {"command": "cat ~/.codex/memories/MEMORY.md"}),
        ("bash", {"command": "pwd; sed -n '1,90p' \"$HOME/.codex/memories/MEMORY.md\""}),
        ("bash", {"command": "rg -n tox AGENTS.md && node tools/plan.js"}),
        ("bash", {"command": "cat .agent/memory/errors.txt; tox -q | tail -3"}),
        ("Read", {"file_path": "MEMORY.md"}),
        ("mcp__notes__read_memory", {"name": "tox"}),
    ],
)
def test_whatever_the_source_knows_of_the_result(tool, given, notes):
    for result in ({}, {"exit_code": 0}, judged(tool, given, notes)):
        assert outcome(tool, given, **{"output": notes} | result) != "failed"


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        ("cat MEMORY.md", "cat: MEMORY.md: No such file or directory", None),
        ("cat MEMORY.md; tox | tail", "# Memory\nbash: tox: command not found", 0),
        ("cat MEMORY.md && tox", "# Memory\n2 failed", 1),
        ('cat MEMORY.md; tox; echo "exit=$?"', "# Memory\n2 failed\nexit=1", 0),
    ],
)
def test_a_failure_of_the_call_itself_still_counts(command, output, code):
    assert outcome("bash", {"command": command}, output=output, exit_code=code) == "failed"
