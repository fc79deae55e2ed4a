"""The agents themselves, from `thrice init` to the fix in the model's context."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.end_to_end.hooks import programs
from tests.end_to_end.hooks.programs import ScriptedModel
from tests.harness import THRICE

PROGRAMS = {
    "claude-code": (programs.run_claude_code, programs.CLAUDE_CODE),
    "codex": (programs.run_codex, programs.CODEX),
    "copilot": (programs.run_copilot, programs.COPILOT),
}
HISTORIES = {
    "claude-code": ".claude/projects",
    "codex": ".codex/sessions",
    "copilot": ".copilot/session-state",
}
MISTAKE = "cartlint src"


class Checkout:
    """A new repository in which the agent is connected."""

    def __init__(self, agent, stack, folder):
        self.stack, self.folder, (self._run, self._program) = stack, folder, PROGRAMS[agent]
        subprocess.run(["git", "init", "-q", folder], check=True)
        # Nothing is inherited, so the agent finds no real key and no real settings.
        self._own = {name: stack.env[name] for name in ("PATH", "THRICE_HOME", "XDG_CACHE_HOME")}
        self._own["HOME"] = os.environ["HOME"]
        self.thrice("init", "--agent", agent)

    def thrice(self, *words):
        return self.stack.json(*words, cwd=self.folder, **self._own)

    def attempt(self, *commands, prompt="Tidy the checkout page", flags=(), until=""):
        with ScriptedModel(*commands, until=until) as model:
            self._run(self._program, model, prompt, self.folder, self._own, *flags)
        self.thrice("wait")
        return model


@pytest.mark.parametrize("agent", PROGRAMS)
def test_the_fourth_run_is_given_the_rule_and_the_fifth_is_stopped(agent, stack, tmp_path):
    shop = tmp_path / f"shop-of-{agent}"
    checkout = Checkout(agent, stack, shop)
    thrice, attempt = checkout.thrice, checkout.attempt
    attempt(MISTAKE)
    attempt(MISTAKE)
    # An agent may not wait for an MCP server to start, so it is kept busy until one has.
    assert "report_failure" in attempt(MISTAKE, until="report_failure").seen
    (rule,) = thrice("rules")
    assert (rule["count"], rule["in_file"]) == (3, True)

    model = attempt(MISTAKE)
    assert "cartlint" in str(model.requests[0])  # the agent has read the rule file
    assert model.seen.count("[thrice]") == 1

    thrice("rules", "enforce", rule["id"], "--command", "cartlint")
    model = attempt(f"touch ran; {MISTAKE}")
    assert "enforces a rule" in model.seen
    assert not (shop / "ran").exists()

    records = thrice("records")
    assert len(records) == 4
    thrice("learn", Path.home() / HISTORIES[agent])
    assert thrice("records") == records

    thrice("uninstall")
    assert "report_failure" not in attempt().seen


def test_claude_code_gets_a_rule_once_wherever_claude_md_lies_and_after_compacting(stack, tmp_path):
    (shop := tmp_path / "code" / "nested").mkdir(parents=True)
    (shop / "AGENTS.md").write_text("# Shop\n")
    checkout = Checkout("claude-code", stack, shop)
    checkout.thrice("rules", "add", "Keep money as whole cents.")
    assert checkout.attempt().seen.count("whole cents") == 1

    (tmp_path / "code" / "CLAUDE.md").write_text("Be brief.\n")
    assert checkout.attempt("true").seen.count("whole cents") == 1
    checkout.attempt(prompt="/compact", flags=["--continue"])
    seen = checkout.attempt(flags=["--continue"]).seen
    assert "continued from a previous conversation" in seen
    assert seen.count("whole cents") == 1


def test_copilot_s_failure_counts_once_through_two_settings_files(stack, tmp_path):
    checkout = Checkout("copilot", stack, shop := tmp_path / "twice")
    # This version of Copilot takes Claude Code's file, but only handlers that are in no group.
    handler = {"type": "command", "command": f"tee -a heard | {THRICE} hook claude-code"}
    (shop / ".claude").mkdir()
    (shop / ".claude/settings.json").write_text(json.dumps({"hooks": {"PostToolUse": [handler]}}))
    checkout.attempt(MISTAKE)
    assert MISTAKE in (shop / "heard").read_text()
    assert ["cartlint" in record["cause"] for record in checkout.thrice("records")] == [True]


def test_claude_code_reflects_through_the_skill(stack, tmp_path):
    checkout = Checkout("claude-code", stack, tmp_path / "reflecting")
    checkout.attempt(prompt="Add refunds. The ledger keeps whole cents, so mind the rounding.")

    def answer(result):
        [first, *_], *_ = json.JSONDecoder().raw_decode(result)[0]["conversations"]
        citations = [{"event": first["event"], "quote": "keeps whole cents"}]
        lessons = [{"text": "Keep money as whole cents.", "citations": citations}]
        return "mcp__thrice__submit_lessons", {"lessons": lessons}

    skill, packet = ("Skill", {"skill": "thrice-review"}), ("mcp__thrice__reflect", {})
    model = checkout.attempt(skill, packet, answer, prompt="review what thrice has seen")
    assert "thrice-review" in str(model.requests[0])
    assert "Do not approve any yourself" in model.seen
    assert [item["text"] for item in checkout.thrice("review")] == ["Keep money as whole cents."]


def test_claude_code_commits_after_the_check_and_that_is_an_example(stack, tmp_path):
    checkout = Checkout("claude-code", stack, shop := tmp_path / "checking")
    (shop / "Makefile").write_text("test:\n\t@echo 3 passed\n")
    rule = checkout.thrice("rules", "add", "Run `make test` before you commit.")
    checkout.thrice("rules", "enforce", rule["id"])

    goal = "Add a coupon field to the cart page"
    write = ("Write", {"file_path": str(shop / "cart.py"), "content": "coupon = None\n"})
    commit = "git add -A && git -c user.name=test -c user.email=test@example.com commit -m Coupon"
    model = checkout.attempt(write, commit, "make test", commit, prompt=goal)
    assert "root-commit" not in json.dumps(model.requests[3])
    assert "`make test`" in str(model.requests[2]["messages"][-2:])
    assert "root-commit" in model.seen
    (example,) = checkout.thrice("examples", "--goal", goal)
    assert (example["goal"], example["inferred"]) == (goal, True)
