"""The agents themselves, from `thrice init` to the fix in the model's context.

They run only when THRICE_TEST_CLAUDE_CODE or THRICE_TEST_CODEX names the program.
"""

import os
import subprocess
from pathlib import Path

import pytest

from tests.workers.agents.programs import ScriptedModel, run_claude_code, run_codex

PROGRAMS = {
    "claude-code": (run_claude_code, os.environ.get("THRICE_TEST_CLAUDE_CODE")),
    "codex": (run_codex, os.environ.get("THRICE_TEST_CODEX")),
}
MISTAKE = "cartlint src"


@pytest.mark.parametrize("agent", PROGRAMS)
def test_the_fourth_run_is_given_the_rule_and_the_fifth_is_stopped(agent, stack, tmp_path):
    run, program = PROGRAMS[agent]
    if not program:
        pytest.skip(f"no {agent} to test with")
    shop = tmp_path / f"shop-of-{agent}"
    subprocess.run(["git", "init", "-q", shop], check=True)
    # Nothing is inherited, so the agent finds no real key and no real settings.
    own = {name: stack.env[name] for name in ("PATH", "THRICE_HOME", "XDG_CACHE_HOME")}
    own["HOME"] = os.environ["HOME"]

    def thrice(*words):
        return stack.json(*words, cwd=shop, **own)

    def attempt(*commands):
        with ScriptedModel(*commands) as model:
            run(program, model, "Tidy the checkout page", shop, own)
        thrice("wait")
        return model

    thrice("init", "--agent", agent)
    for _ in range(3):
        model = attempt(MISTAKE, "sleep 3")  # Codex does not wait for an MCP server to start
    assert "report_failure" in model.seen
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
    thrice("learn", Path.home() / (".codex/sessions" if agent == "codex" else ".claude/projects"))
    assert thrice("records") == records

    thrice("uninstall")
    assert "report_failure" not in attempt().seen
