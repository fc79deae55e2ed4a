import json
import os
import shlex
import subprocess
import tomllib
import uuid
from pathlib import Path

import pytest

from tests.harness import THRICE, eventually, missing_command
from tests.producers.hooks.payloads import gemini_shell
from thrice.workers.cli.install.changes import Plan
from thrice.workers.cli.install.known_agents import Setup, missing_rule_files, used_in

CLAUDE_SETTINGS = """{
    "permissions": {"allow": ["Bash(ls)", "Bash(echo é)"]},
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint hook"}]}
        ]
    }
}
"""
CODEX_SETTINGS = '# mine\nmodel = "o9"\n\n[mcp_servers.docs]  # keep\ncommand = "docs"\n'
OWN_FILES = {
    ".claude/settings.local.json": CLAUDE_SETTINGS,
    ".cursor/mcp.json": '{\n  // docs\n  "mcpServers": {"docs": {"command": "docs"}},\n}',
    ".codex/config.toml": CODEX_SETTINGS,
    ".gemini/settings.json": '{\n  "ui": {"theme": "é"},\n  "mcpServers": {},\n  "hooks": {}\n}\n',
    ".github/copilot-instructions.md": "Be brief.",
    "AGENTS.md": "# Shop\nBe brief.",
}
EVERY_AGENT = ("claude-code", "cursor", "codex", "copilot", "gemini", "openclaw")


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def snapshot(*folders):
    paths = (path for folder in folders for path in folder.rglob("*"))
    return {path: path.is_file() and path.read_bytes() for path in paths}


def carry_out(verb, folder, agents=EVERY_AGENT, program=THRICE):
    setup, plan = Setup(folder, "personal", (program,)), Plan()
    getattr(plan, verb)(entry for agent in agents for entry in setup.entries(agent))
    plan.apply()
    return plan


@pytest.fixture
def shop(tmp_path):
    folder = tmp_path / f"my shop {uuid.uuid4().hex[:8]}"
    subprocess.run(["git", "init", "-q", folder], check=True)
    return folder


@pytest.fixture
def thrice(stack, shop):
    """With this test's home folder, and the shared stack."""
    options = {"cwd": shop, "HOME": os.environ["HOME"]}
    return lambda *words, **more: stack.run(*words, **options | more)


def test_init_connects_a_folder_and_uninstall_leaves_no_trace(thrice, stack, shop):
    lay_out(shop, OWN_FILES)
    before = snapshot(shop, Path.home())
    assert "+ hooks" in thrice("init", "--dry-run").stdout
    assert snapshot(shop, Path.home()) == before

    thrice("init")
    connected = snapshot(shop, Path.home())
    assert json.loads(thrice("init", "--json").stdout)["changes"] == []
    assert snapshot(shop, Path.home()) == connected
    settings = json.loads((shop / ".claude/settings.local.json").read_text())
    assert settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"] == "./lint hook"
    command = settings["hooks"]["PostToolUseFailure"][0]["hooks"][0]["command"]
    assert shlex.split(command) == [THRICE, "hook", "claude-code"]
    state = json.loads((Path.home() / ".claude.json").read_text())
    assert state["projects"][str(shop)]["mcpServers"]["thrice"]["command"] == THRICE
    servers = tomllib.loads((shop / ".codex/config.toml").read_text())["mcp_servers"]
    assert (servers["docs"], servers["thrice"]["args"]) == ({"command": "docs"}, ["mcp"])
    status = subprocess.check_output(["git", "status", "-s", "-uall"], cwd=shop, text=True)
    assert not any(name in status for name in ("hooks.json", "thrice.json", ".github/mcp.json"))

    assert "`thrice down`" in thrice("uninstall").stderr
    assert snapshot(shop, Path.home()) == before
    assert str(shop) not in str(stack.call("projects"))


def test_after_init_three_failures_put_a_rule_in_the_agent_s_own_file(thrice, shop):
    thrice("init", "--agent", "cursor")
    events = (missing_command(f"run-{number}") for number in range(3))
    thrice("publish", input="\n".join(map(json.dumps, events)))
    thrice("wait")
    thrice("uninstall")
    rules = (shop / ".cursor/rules/thrice.mdc").read_text()
    assert "alwaysApply: true" in rules
    assert "pytest" in rules
    assert not (shop / "AGENTS.md").exists()


def test_the_instructions_for_an_agent_without_hooks_work_as_written(thrice, stack, shop):
    thrice("init")
    script = (shop / "AGENTS.md").read_text().split("```")[1].removeprefix("sh")
    subprocess.run(script, shell=True, cwd=shop, env=stack.env, check=True, capture_output=True)
    thrice("wait")
    assert [r["cause"] for r in json.loads(thrice("records", "--json").stdout)] == ["what failed"]


def test_global_settings_are_those_of_the_agents_in_the_home_folder(thrice, shop):
    files = {".claude/settings.json": CLAUDE_SETTINGS, ".openclaw/openclaw.json": '{"a": 1}'}
    home = lay_out(Path.home(), files | {".openclaw/workspace/AGENTS.md": "# Me\n"})
    before, folder = snapshot(home), snapshot(shop)
    report = json.loads(thrice("init", "--global", "--json").stdout)
    assert report["agents"] == ["claude-code", "openclaw"]
    assert "thrice" in json.loads((home / ".openclaw/openclaw.json").read_text())["mcp"]["servers"]
    assert (home / ".claude.json").stat().st_mode & 0o077 == 0
    assert snapshot(shop) == folder
    thrice("uninstall", "--global")
    assert snapshot(home) == before


def test_shared_settings_hold_no_path_of_this_machine(thrice, shop):
    thrice("init", "--shared", "--agent", "claude-code", "--project", "shop")
    assert (
        '"thrice hook claude-code --project shop"' in (shop / ".claude/settings.json").read_text()
    )
    assert (
        json.loads((shop / ".mcp.json").read_text())["mcpServers"]["thrice"]["command"] == "thrice"
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".cursor/mcp.json", '{"mcpServers": {}}'),
        (".cursor/hooks.json", '{"version": 1, "hooks": {"sessionStart": []}}'),
        ("~/.claude.json", '{"projects": {"SHOP": {"mcpServers": {}}}}'),
        ("~/.claude.json", '{"projects": {"SHOP": {}}}'),
    ],
)
def test_what_was_there_empty_stays(shop, name, text):
    path = shop / os.path.expanduser(name)
    lay_out(path.parent, {path.name: text.replace("SHOP", str(shop))})
    before = path.read_text()
    for verb in ("add", "add", "remove"):
        carry_out(verb, shop)
    assert path.read_text() == before


def test_a_missing_program_blocks_no_command_in_copilot_or_gemini(shop):
    carry_out("add", shop, program="/gone/thrice")

    def hooks(name):
        return json.loads((shop / name).read_text())["hooks"]

    commands = [
        hooks(".github/hooks/thrice.json")["PreToolUse"][0]["bash"],
        hooks(".claude/settings.local.json")["PreToolUse"][0]["hooks"][0]["command"],
        *(group["hooks"][0]["command"] for (group,) in hooks(".gemini/settings.json").values()),
    ]
    assert {subprocess.run(c, shell=True, capture_output=True).returncode for c in commands} == {0}


def test_gemini_s_failures_become_a_rule_in_the_team_s_gemini_md(thrice, stack, shop):
    lay_out(shop, {"GEMINI.md": "# Shop\n"})
    thrice("init")
    (group,) = json.loads((shop / ".gemini/settings.json").read_text())["hooks"]["AfterTool"]
    assert group["hooks"][0]["timeout"] == 3000  # milliseconds
    for number in range(3):
        payload = gemini_shell("pytest", "bash: pytest: command not found", 127, f"{shop}{number}")
        options = {"cwd": shop, "env": stack.env, "input": json.dumps(payload).encode()}
        subprocess.run(group["hooks"][0]["command"], shell=True, check=True, **options)
    eventually(lambda: "pytest" in (shop / "GEMINI.md").read_text())
    assert not (shop / "AGENTS.md").exists()


def test_the_home_folder_is_not_taken_for_a_project(thrice):
    done = thrice("init", cwd=Path.home(), check=False)
    assert (done.returncode, "--global" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n", 1).encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.rstrip().encode(),
        lambda text: (text + "\n\n").encode(),
    ],
    ids=["crlf", "mixed", "bom", "utf-16", "cp1252", "no last line end", "blank lines"],
)
def test_files_come_back_byte_for_byte_however_they_were_saved(shop, saved):
    before = snapshot(lay_out(shop, {name: saved(text) for name, text in OWN_FILES.items()}))
    plan = carry_out("add", shop)
    assert plan.problems == {}
    edited = OWN_FILES.keys() - {".github/copilot-instructions.md"}
    assert {shop / name for name in edited} <= {change.path for change in plan.changes}
    assert carry_out("add", shop).changes == []
    carry_out("remove", shop)
    assert snapshot(shop) == before


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        (".cursor/hooks.json", '{"hooks": {\n<<<<<<< HEAD', "line 2"),
        (".cursor/hooks.json", "[]", "not hold a JSON object"),
        (".cursor/hooks.json", '{"hooks": []}', "hooks is not an object"),
        (".cursor/hooks.json", '{"hooks": {"sessionStart": "x"}}', "sessionStart is not a list"),
        (".codex/config.toml", "model = \n", "line 1"),
        (".codex/config.toml", "mcp_servers = 3", "not a table"),
        ("AGENTS.md", "<!-- thrice:how-to -->\nMine", "not both there"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone_and_the_rest_done(shop, name, text, reason):
    plan = carry_out("add", lay_out(shop, {name: text}))
    assert reason in plan.problems[shop / name]
    assert (shop / name).read_text() == text
    assert (shop / ".claude/settings.local.json").exists()


@pytest.mark.parametrize("text", ['mcp_servers = {a = {command = "a"}}', 'mcp_servers.a.url = "a"'])
def test_codex_s_servers_may_be_written_in_any_of_toml_s_ways(shop, text):
    path = lay_out(shop, {".codex/config.toml": text}) / ".codex/config.toml"
    carry_out("add", shop)
    assert tomllib.loads(path.read_text())["mcp_servers"].keys() == {"a", "thrice"}
    carry_out("remove", shop)
    assert tomllib.loads(path.read_text()) == tomllib.loads(text)


def test_a_thrice_that_has_moved_is_replaced_and_later_edits_are_kept(shop):
    carry_out("add", shop, program="/old place/thrice")
    with (shop / ".codex/config.toml").open("a") as file:
        file.write("\n# mine\n[tui]\n")
    carry_out("add", shop)
    assert not any(b"old place" in (data or b"") for data in snapshot(shop).values())
    carry_out("remove", shop)
    assert (shop / ".codex/config.toml").read_text().strip() == "# mine\n[tui]"


def test_a_linked_file_stays_a_link_with_its_mode(shop, tmp_path):
    real = lay_out(tmp_path, {"dotfiles.json": CLAUDE_SETTINGS}) / "dotfiles.json"
    real.chmod(0o640)
    (shop / ".claude").mkdir()
    (shop / ".claude/settings.local.json").symlink_to(real)
    carry_out("add", shop)
    assert (shop / ".claude/settings.local.json").is_symlink()
    assert ("thrice hook" in real.read_text(), real.stat().st_mode & 0o777) == (True, 0o640)


def test_what_is_shown_of_a_file_holds_no_key(shop):
    secret = '{"mcpServers": {"a": {"env": {"API_KEY": "hunter2hunter2"}}}}'
    changes = carry_out("add", lay_out(shop, {".cursor/mcp.json": secret})).changes
    assert "hunter2" not in str([change.diff for change in changes])


@pytest.mark.parametrize(
    ("traces", "agents", "created"),
    [
        ([], ["other"], "AGENTS.md"),
        ([".claude/x"], ["claude-code"], "CLAUDE.md"),
        ([".claude/x", "AGENTS.md"], ["claude-code"], None),
        ([".claude/x", ".cursor/x"], ["claude-code", "cursor"], "AGENTS.md"),
        (["CLAUDE.md", ".codex/x"], ["claude-code", "codex"], "AGENTS.md"),
        (["CLAUDE.md", ".cursor/x"], ["claude-code", "cursor"], ".cursor/rules/thrice.mdc"),
        ([".cursorrules"], ["cursor"], None),
        ([".github/copilot-instructions.md"], ["copilot"], "AGENTS.md"),
        ([".github/hooks/x", "CLAUDE.md"], ["claude-code", "copilot"], None),
        (["GEMINI.md"], ["gemini"], None),
        ([".gemini/x", "AGENTS.md"], ["gemini"], "GEMINI.md"),
        ([".gemini/x", ".codex/x"], ["codex", "gemini"], "AGENTS.md GEMINI.md"),
        (["SOUL.md", "AGENTS.md"], ["openclaw"], None),
    ],
)
def test_each_agent_in_a_folder_gets_a_file_that_it_reads(shop, traces, agents, created):
    assert used_in(lay_out(shop, dict.fromkeys(traces, ""))) == agents
    assert missing_rule_files(shop, agents) == (created or "").split()
