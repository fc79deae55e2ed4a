"""What is learned from agents' own transcripts, through the real readers."""

import json

import pytest

from tests.pipeline.learner import Team
from tests.producers.readers.samples import claude_call, codex_line, load

NO_TOX = "bash: tox: command not found"


@pytest.fixture
def learn(tmp_path):
    def learn(transcript):
        """Three runs. `transcript` gives the lines of one, from its name."""
        team = Team()
        for name in ("one", "two", "three"):
            for event in load(tmp_path / f"{name}.jsonl", transcript(name)):
                team.take(event)
        return team

    return learn


@pytest.mark.parametrize("retry", ["python -m tox -e py", "uvx tox -e py", ".venv/bin/tox -e py"])
@pytest.mark.parametrize(
    "said", ["Command running in background with ID: b1", "Moved to the background as b1", ""]
)
def test_a_command_that_was_only_started_in_the_background_is_no_remedy(learn, retry, said):
    def rules(**result):
        return learn(
            lambda run: [
                *claude_call(
                    f"{run}-1", "tox -e py", f"Exit code 127\n{NO_TOX}", True, session=run
                ),
                *claude_call(
                    f"{run}-2", retry, said * bool(result), session=run, toolUseResult=result
                ),
            ]
        ).rules

    assert rules(backgroundTaskId="b1") == [
        "`tox` is not available here (`tox: command not found`)."
    ]
    assert retry.removesuffix(" -e py") in rules()[0]


def denied(text, kind):
    return lambda run: claude_call(run, "git push", text, True, session=run, toolDenialKind=kind)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Hook PreToolUse:Bash denied this tool", "it is always refused here."),
        ("Pushes go through CI", "it is refused here with `Pushes go through CI`."),
        (
            "PreToolUse:Bash hook error: [./guard.sh]: Pushes go through CI",
            "it is refused here with `Pushes go through CI`.",
        ),
    ],
)
def test_a_call_that_a_hook_denies_is_refused_and_has_not_failed(learn, text, rule):
    team = learn(denied(text, "permission-rule"))
    assert {record.diagnosis for record in team.records} == {"refusal"}
    assert team.rules == [f"Do not run `git push`; {rule}"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Not now", "user-rejected"),
        ("Error: the push was stopped", "user-rejected"),
        ("Permission to use Bash with command git push has been denied.", "permission-rule"),
        ("[thrice] This project enforces a rule against that command.", "permission-rule"),
    ],
)
def test_a_call_that_a_person_or_thrice_itself_denies_makes_no_record(learn, text, kind):
    assert learn(denied(text, kind)).records == []


def scripted(id, command, code, output, logged):
    """A command in Codex's `exec` tool. Newer releases log it too, before or after the result."""
    script = (
        f"const r = await tools.exec_command({{cmd: {json.dumps(command)}}});\n"
        "text(JSON.stringify(r));"
    )
    result = json.dumps({"exit_code": code, "output": output})
    result = f"Script completed\nWall time 0.1 seconds\nOutput:\n{result}"
    ran = {"command": ["/bin/bash", "-lc", command], "exit_code": code, "aggregated_output": output}
    item = {"type": "CommandExecution", "id": f"exec-{id}", **ran}
    lines = [
        codex_line("response_item", type="custom_tool_call", call_id=id, name="exec", input=script),
        codex_line("response_item", type="custom_tool_call_output", call_id=id, output=result),
    ]
    if logged:
        place = 1 if logged == "before" else 2
        lines.insert(place, codex_line("event_msg", type="item_completed", item=item))
    return lines


@pytest.mark.parametrize("logged", ["before", "after", None])
@pytest.mark.parametrize(
    ("failing", "working", "rule"),
    [
        ("pytest tests", "uv run pytest tests", "Use `uv run pytest"),
        ('pytest -k "cart or tax"', 'poetry run pytest -k "cart or tax"', "Use `poetry run pytest"),
        ("mvn verify", "./mvnw verify", "Use `./mvnw`"),
    ],
)
def test_each_command_of_a_codex_script_is_one_step(
    learn, tmp_path, logged, failing, working, rule
):
    def rollout(run):
        missing = f"bash: {failing.split()[0]}: command not found"
        return [
            codex_line("session_meta", id=run, cwd="/srv/shop"),
            *scripted(f"{run}-1", failing, 127, missing, logged),
            *scripted(f"{run}-2", working, 0, "4 passed", logged),
        ]

    steps = load(tmp_path / "rollout.jsonl", rollout("alone"), "step")
    assert [step["exit_code"] for step in steps] == [127, 0]
    team = learn(rollout)
    (text,) = team.rules
    assert text.startswith(rule)
    assert "exec_command" not in text
    assert (team.pattern.count, team.pattern.occurrences) == (3, 3)
