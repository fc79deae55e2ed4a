import json
import os
from pathlib import Path

import json5
import pytest

from tests.harness import missing_command
from thrice.workers.cli.install import openclaw

CONFIG = """// mine
{
  agents: {defaults: {workspace: '~/clawd'}},
  gateway: {port: 18789},
}
"""


@pytest.mark.parametrize(
    ("config", "variables", "workspace"),
    [
        ("", {}, ".openclaw/workspace"),
        (CONFIG, {"WORKSPACE_DIR": "~/other"}, "clawd"),
        ("{agent: {workspace: '${HOME}/old'}}", {}, "old"),
        ("{agents: {entries: {b: {workspace: '~/b'}, main: {workspace: '~/a'}}}}", {}, "a"),
        ("{agents: {list: [{workspace: '~/a'}, {default: true, workspace: '~/b'}]}}", {}, "b"),
        ("{agents: {defaults: {workspace: 3}, list: 'x'}}", {}, ".openclaw/workspace"),
        ("{", {"WORKSPACE_DIR": "~/other"}, "other"),
        ("", {"STATE_DIR": "~/state"}, "state/workspace"),
        ("", {"HOME": "~/service"}, "service/.openclaw/workspace"),
        ("", {"PROFILE": "work"}, ".openclaw-work/workspace"),
        ("", {"PROFILE": "old"}, ".openclaw/workspace-old"),
    ],
)
def test_the_workspace_is_the_one_that_openclaw_uses(monkeypatch, config, variables, workspace):
    for folder in (".openclaw/workspace-old", ".openclaw-work"):
        (Path.home() / folder).mkdir(parents=True)
    (Path.home() / ".openclaw/openclaw.json").write_text(config)
    for name, value in variables.items():
        monkeypatch.setenv(f"OPENCLAW_{name}", value)
    assert openclaw.workspace() == Path.home() / workspace


def test_settings_kept_elsewhere_in_json5_are_connected_and_the_rules_arrive(stack, tmp_path):
    (config := tmp_path / "claw.json5").write_text(CONFIG)
    (workspace := Path.home() / "clawd").mkdir()
    (workspace / "AGENTS.md").write_text("# Me\n")
    own = {"HOME": os.environ["HOME"], "OPENCLAW_CONFIG_PATH": str(config), "cwd": tmp_path}
    assert stack.json("init", "--global", **own)["agents"] == ["openclaw"]
    server = json5.loads(config.read_text())["mcp"]["servers"]["thrice"]
    assert server["args"] == ["mcp", "--folder", str(workspace)]
    assert not (Path.home() / ".openclaw").exists()

    events = (missing_command(f"run-{number}") | {"project": "clawd"} for number in range(3))
    stack.run("publish", input="\n".join(map(json.dumps, events)))
    stack.run("wait")
    assert "pytest" in (workspace / "AGENTS.md").read_text()

    stack.run("uninstall", "--global", **own)
    assert config.read_text() == CONFIG
    assert str(workspace) not in str(stack.call("projects"))
