"""What the hook prints, given the stack's answer."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.producers.hooks.payloads import NEW_CLAUDE, bash, claude, cursor, failure, prompt, shell

FIX = {"pattern": "p1", "rule": None, "text": "Run tests with `bin/test | tee log`."}
RULE = FIX | {"rule": "r1"}
ROW = "| 2026-03-02 | Run tests with `bin/test \\| tee log`. | 3x |\n"
READS_AGENTS_MD = '// mine\n{"a": "http://x/*", /* why */ "context": {"fileName": "AGENTS.md"}}'


def context(reply):
    return json.loads(reply)["hookSpecificOutput"]["additionalContext"]


def test_a_fix_is_given_once_in_an_episode_even_after_it_became_a_rule(hear):
    reply = hear(failure()).reply([FIX])
    assert json.loads(reply)["hookSpecificOutput"]["hookEventName"] == "PostToolUseFailure"
    assert context(reply).startswith("[thrice]")
    assert context(reply).endswith(FIX["text"])
    assert hear(prompt("Run the tests")).reply([RULE]) == b""
    assert hear(failure("s-2")).reply([RULE])


def test_of_parallel_calls_one_gets_the_fix(hear):
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: hear(failure()).reply([FIX]), range(8)))
    assert sum(map(bool, replies)) == 1


@pytest.mark.parametrize(("agent", "limit"), [("claude-code", 10_000), ("codex", 2_500 * 3)])
def test_a_reply_keeps_to_the_agent_s_limit_and_the_rest_can_come_later(hear, agent, limit):
    rules = [{"pattern": "", "rule": f"r{n}", "text": f"{n} {'규칙 ' * 60}end"} for n in range(60)]
    text = context(hear(claude("SessionStart"), agent).reply(rules))
    assert limit / 2 < len(text.encode()) <= limit
    assert text.endswith("end")
    assert "59 규칙" in context(hear(prompt("Go"), agent).reply(rules[-1:]))


@pytest.mark.parametrize(
    ("agent", "files", "lacks"),
    [
        ("claude-code", {}, True),
        ("claude-code", {"CLAUDE.md": ROW}, False),
        ("claude-code", {"AGENTS.md": ROW}, False),
        ("claude-code", {"AGENTS.md": ROW, "CLAUDE.md": "Be brief."}, True),
        ("claude-code", {"AGENTS.md": ROW, "CLAUDE.md": "See @AGENTS.md."}, False),
        ("claude-code", {"CLAUDE.md": ROW.replace("bin/test", "pytest")}, True),
        ("claude-code", {"AGENTS.md": ROW, "../CLAUDE.md": "Be brief."}, True),
        ("claude-code", {"AGENTS.md": ROW, "../CLAUDE.local.md": "@AGENTS.md"}, True),
        ("claude-code", {"AGENTS.md": ROW, ".claude/CLAUDE.md": "@../AGENTS.md"}, False),
        ("claude-code", {"../CLAUDE.md": ROW}, False),
        ("copilot", {"GEMINI.md": ROW}, False),
        ("copilot", {".cursorrules": ROW}, True),
        ("gemini", {"AGENTS.md": ROW}, True),
        ("gemini", {"GEMINI.md": ROW}, False),
        ("gemini", {"AGENTS.md": ROW, "GEMINI.md": "@./AGENTS.md"}, False),
        ("gemini", {"AGENTS.md": ROW, ".gemini/settings.json": READS_AGENTS_MD}, False),
        ("codex", {"AGENTS.md": ROW}, False),
        ("codex", {"CLAUDE.md": ROW}, True),
        ("codex", {"AGENTS.md": ROW, "AGENTS.override.md": "Be brief."}, True),
        ("codex", {"AGENTS.md": "words " * 6000 + ROW}, True),
        ("cursor", {".cursor/rules/thrice.mdc": ROW}, False),
    ],
)
def test_the_start_brings_the_rules_that_the_agent_has_not_read(hear, shop, agent, files, lacks):
    for name, text in files.items():
        (shop / name).parent.mkdir(parents=True, exist_ok=True)
        (shop / name).write_text(text)
    (shop / "src").mkdir()
    start = hear(claude("SessionStart"), agent, cwd=shop / "src", release=NEW_CLAUDE)
    assert bool(start.reply([RULE])) == lacks


@pytest.mark.parametrize("release", ["", "claude-code_2-1-240_harness", "claude-code/2.0.9", "x"])
def test_a_claude_code_that_may_not_read_agents_md_is_told(hear, shop, release):
    (shop / "AGENTS.md").write_text(ROW)
    assert hear(claude("SessionStart"), release=release).reply([RULE])
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    assert not hear(claude("SessionStart", "s-2"), release=release).reply([RULE])


@pytest.mark.parametrize("start", [{}, {"source": "resume"}, {"source": "compact"}])
def test_what_a_compaction_took_away_is_said_again(hear, start):
    lacking, asked, fix = ({"pattern": p, "text": f"Mind {p}."} for p in ("one", "two", "three"))
    assert hear(claude("SessionStart")).reply([lacking])
    assert hear(prompt("Go")).reply([asked])
    assert hear(failure()).reply([fix])
    said = hear(claude("SessionStart", **start)).reply([lacking]) + hear(failure()).reply([fix])
    compacted = start.get("source") == "compact"
    assert [said.count(word) for word in (b"one", b"two", b"three")] == [compacted] * 3


def test_after_cursor_compacts_the_rules_come_with_its_next_call(hear):
    assert hear(cursor("sessionStart")).reply([RULE])
    assert hear(cursor("preCompact")).reply([RULE]) == b""
    assert b"bin/test" in hear(shell("postToolUse", "ls", tool_output="{}")).reply([])


def test_cursor_gets_a_fix_beside_the_failure(hear):
    reply = hear(shell("postToolUseFailure", "pytest", error_message="gone")).reply([FIX])
    assert FIX["text"] in json.loads(reply)["additional_context"]


def test_cursor_gets_a_prompt_s_advice_at_the_next_moment_at_which_it_listens(hear):
    assert hear(cursor("beforeSubmitPrompt", prompt="Run the tests")).reply([FIX]) == b""
    assert hear(cursor("afterAgentResponse", text="Hm")).reply([]) == b""
    reply = json.loads(hear(shell("postToolUse", "ls", tool_output="{}")).reply([]))
    assert FIX["text"] in reply.pop("additional_context")
    assert reply == {}
    assert hear(shell("postToolUse", "ls", tool_output="{}")).reply([]) == b""


def test_a_call_is_denied_each_time_or_else_left_to_the_agent_s_own_permissions(hear):
    assert hear(bash("PreToolUse", "ls")).reply([]) == b""
    for _ in range(2):
        output = json.loads(hear(bash("PreToolUse", "pytest")).reply([RULE]))["hookSpecificOutput"]
        assert output["permissionDecision"] == "deny"
        assert FIX["text"] in output["permissionDecisionReason"]
    assert json.loads(hear(shell("preToolUse", "pytest")).reply([RULE]))["permission"] == "deny"


def test_a_patch_is_not_taken_for_a_command(hear):
    patch = bash("PreToolUse", "*** Begin Patch\npytest\n") | {"tool_name": "apply_patch"}
    assert hear(patch, "codex").operation == ""


def test_a_damaged_or_unwritable_ledger_costs_only_the_memory(hear, tmp_path, monkeypatch):
    hear(failure()).reply([FIX])
    (ledger,) = (tmp_path / "data" / "hooks").iterdir()
    ledger.write_text('{"format": 1, "to')
    assert hear(failure()).reply([FIX])
    monkeypatch.setenv("THRICE_HOME", str(ledger))
    assert hear(failure()).reply([FIX])


def test_a_prompt_brings_the_instruction_once_and_a_failure_its_reason(hear):
    advice = RULE | {
        "text": "Use `bin/test`; there is no `pytest`.",
        "instruction": "Use `bin/test`.",
    }
    assert context(hear(prompt("Run the tests")).reply([advice])).endswith("- Use `bin/test`.")
    assert hear(prompt("Run them again")).reply([advice]) == b""
    assert context(hear(failure()).reply([advice])).endswith(advice["text"])
    assert context(hear(failure("s-2")).reply([advice])).endswith(advice["text"])
    assert hear(prompt("Run the tests", "s-2")).reply([advice]) == b""
