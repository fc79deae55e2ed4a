"""The hook's process against a real stack."""

import json
import os
import shutil
import signal
import subprocess
import sys
from unittest import mock
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from tests.end_to_end.hooks.hooked import context, hook, teach
from tests.harness import THRICE, Stack, eventually, missing_command
from tests.producers.hooks.payloads import (
    NEW_CLAUDE,
    append,
    bash,
    call_lines,
    claude,
    failure,
    line,
    prompt,
    rollout_line,
    shell,
)
from tests.producers.servers import BareRedis
from thrice.producers.environment import paths

CORRECTION = "No, always use pnpm here, not npm."


@pytest.fixture(params=["private socket", "THRICE_URL", "THRICE_REDIS_URL"])
def route(request, stack):
    addresses = {"THRICE_URL": stack.url, "THRICE_REDIS_URL": f"{stack.redis_url}?db=0"}
    return {name: url for name, url in addresses.items() if name == request.param}


def patiently(call):
    """On a busy machine a hook rightly gives up, and says nothing."""
    return eventually(call, pause=0.2)


def test_the_fourth_agent_gets_the_rule_beside_its_error_once(project, route):
    for number in range(3):
        hook(project, failure(f"{project.name}-{number}"), **route)
    eventually(lambda: project.wait() or project.rules())
    (rule,) = project.rules()
    assert "pytest" in project.read()
    reply = patiently(lambda: hook(project, failure(project.name), **route))
    assert rule["text"] in context(reply)
    assert hook(project, failure(project.name), **route) is None


def test_a_checkout_without_the_rule_is_told_at_the_start(project, tmp_path):
    rule = teach(project)
    assert (
        hook(project, claude("SessionStart", f"{project.name}-here"), AI_AGENT=NEW_CLAUDE) is None
    )
    elsewhere = claude("SessionStart", f"{project.name}-there", cwd=str(tmp_path))
    assert rule["text"] in context(patiently(lambda: hook(project, elsewhere)))


def test_a_prompt_brings_the_guardrails_that_the_rule_file_lacks(project, tmp_path):
    rule = teach(project)
    elsewhere = prompt("Run pytest on the cart", f"{project.name}-there") | {"cwd": str(tmp_path)}
    assert rule["text"] in context(patiently(lambda: hook(project, elsewhere, "codex")))
    assert hook(project, prompt("Run pytest on the cart", project.name), "codex") is None


def test_an_enforced_rule_denies_its_command_and_no_other(project, route):
    rule = teach(project)
    call = bash("PreToolUse", "cd cart && pytest -x", project.name)
    assert hook(project, call, **route) is None
    project.run("rules", "enforce", rule["id"], "--command", "pytest")
    output = patiently(lambda: hook(project, call, **route))["hookSpecificOutput"]
    assert output["permissionDecision"] == "deny"
    assert rule["text"] in output["permissionDecisionReason"]
    assert hook(project, bash("PreToolUse", "grep pytest setup.cfg"), **route) is None


@pytest.mark.parametrize(
    ("program", "address"),
    [
        ("wget", "https://files.example.com/a.tgz"),
        ("wget", "-q http://files.example.com/a.tgz -O a.tgz"),
        ("aria2c", "'https://files.example.com/a.tgz?v=2'"),
    ],
)
def test_enforcing_denies_a_failing_command_that_holds_an_address(project, program, address):
    command = f"{program} {address}"
    project.publish(*(missing_command(f"run-{n}", program, input=command) for n in range(3)))
    (rule,) = project.rules()
    assert f"hooks deny `{program}`" in project.run("rules", "enforce", rule["id"]).stdout
    reply = patiently(lambda: hook(project, bash("PreToolUse", command, project.name)))
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert not project.call("denial", action=f"curl {address}")


def test_a_retired_rule_is_neither_told_nor_enforced(project, tmp_path):
    rule = teach(project)
    project.run("rules", "enforce", rule["id"], "--command", "pytest")
    project.run("rules", "retire", rule["id"])
    start = claude("SessionStart", project.name, cwd=str(tmp_path))
    for payload in (start, bash("PreToolUse", "pytest"), failure(project.name)):
        assert hook(project, payload) is None


def test_a_hook_a_transcript_and_a_resumed_one_count_each_failure_once(project, tmp_path):
    session = project.name
    hook(project, prompt("Add a coupon field", session))
    hook(project, failure(session, call="t1"))
    hook(project, prompt(CORRECTION, session))
    project.wait()
    heard = project.records()
    assert sorted(record["type"] for record in heard) == ["CORRECTION", "ERROR"]
    lines = [
        line("user", "Add a coupon field", session),
        *call_lines("t1", failure()["error"], session),
        line("user", CORRECTION, session),
    ]
    path = append(tmp_path / "first.jsonl", lines)
    hook(project, claude("Stop", session, transcript_path=path))
    project.wait()
    append(tmp_path / "resumed.jsonl", [each | {"sessionId": "resumed"} for each in lines])
    project.run("learn", tmp_path / "resumed.jsonl", path)
    assert project.records() == heard


def test_only_a_rollout_makes_a_codex_call_a_failure(project, tmp_path):
    said = "make: *** No rule to make target 'docs'.  Stop.\n"
    payload = bash("PostToolUse", "make docs", project.name, call="c1", tool_response=said)
    hook(project, payload, "codex")
    project.wait()
    assert project.records() == []
    rollout = append(tmp_path / "rollout.jsonl", [rollout_line("c1", "make docs", 2)])
    hook(project, payload | {"transcript_path": rollout}, "codex")
    project.wait()
    assert len(project.records()) == 1


def test_a_customer_s_words_never_become_a_rule(project):
    for number in range(3):
        for text in ("I want my money back", "No, always give a full refund."):
            hook(project, prompt(text, f"{project.name}-{number}"), THRICE_USER_ROLE="customer")
    project.wait()
    assert len(project.records()) == 3
    assert "refund" not in project.read()


def test_cursor_s_failures_are_recorded(project):
    failed = shell("postToolUseFailure", "yarn lint", error_message="yarn: command not found")
    hook(project, failed, "cursor")
    project.wait()
    assert ["yarn" in record["cause"] for record in project.records()] == [True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_payload_as_windows_writes_it_is_taken(project, encoding):
    payload = json.dumps(failure(), indent=1).replace("\n", "\r\n").encode(encoding)
    project.run("hook", "claude-code", input=payload)
    project.wait()
    assert len(project.records()) == 1


def test_output_too_long_for_the_service_is_cut_and_kept(project):
    noise = "collecting\n" * 1_600_000
    hook(project, failure(error=f"Exit code 127\n{noise}bash: pytest: command not found"))
    project.wait()
    assert ["pytest" in record["cause"] for record in project.records()] == [True]


@pytest.mark.parametrize(
    ("words", "payload", "reason"),
    [
        (["claude-code"], b"", "not JSON"),
        (["claude-code"], b'{"hook_event_name": "Pre', "not JSON"),
        (["cursor"], b"[]", "not a JSON object"),
        (["codex"], b"[" * 100_000, "not JSON"),
        (["codex"], b" " * (33 * 2**20), "limit of 32 MiB"),
        (["claude-code", "--project", "../x"], b"{}", "project must be"),
        (["emacs"], b"{}", "usage"),
        ([], b"{}", "usage"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_is_named_and_blocks_nothing(stack, words, payload, reason):
    done = stack.run("hook", *words, input=payload, check=False)
    assert (done.returncode, done.stdout) == (0, b"")
    assert reason in done.stderr.decode()


def test_the_hook_does_not_wait_for_input_that_is_never_closed(project):
    command = [THRICE, "hook", "claude-code", "--project", project.name]
    with subprocess.Popen(command, env=project.stack.env, stdin=subprocess.PIPE) as process:
        process.stdin.write(json.dumps(failure()).encode())
        process.stdin.flush()
        assert process.wait(30) == 0
    project.wait()
    assert len(project.records()) == 1


def test_with_the_stack_up_the_hook_imports_next_to_nothing(stack):
    script = (
        "import sys; before = set(sys.modules)\n"
        "from thrice.workers.cli.main import main; main(); print(*set(sys.modules) - before)"
    )

    def imported():
        command = [sys.executable, "-c", script, "hook", "codex"]
        done = subprocess.run(command, env=stack.env, input="{}", capture_output=True, text=True)
        return {name for name in done.stdout.split() if not name.startswith("thrice")}

    assert patiently(lambda: imported() <= {"_socket", "select"})


def test_a_hook_set_to_another_redis_leaves_the_local_stack_alone(project):
    with BareRedis() as other:
        hook(project, failure(), THRICE_REDIS_URL=other.start().url)
        assert [event["kind"] for event in eventually(other.events)] == ["step"]
    project.wait()
    assert project.records() == []


def test_a_service_that_is_stuck_costs_no_event_and_doubles_none(project):
    (service,) = project.stack.pids("service")
    unnamed = claude("PostToolUseFailure", tool_name="Bash", error="Exit code 127\ngo: not found")
    os.kill(service, signal.SIGSTOP)
    try:
        assert hook(project, unnamed) is None
    finally:
        os.kill(service, signal.SIGCONT)
    project.wait()
    assert len(project.records()) == 1


def test_the_route_that_reads_local_files_is_closed_to_the_network(stack):
    with pytest.raises(HTTPError, match="403"):
        urlopen(f"{stack.url}/v1/hooks/codex", b"{}")


def test_a_hook_that_finds_no_stack_spools_and_starts_one(tmp_path):
    stack = Stack(tmp_path)
    (shop := tmp_path / "shop").mkdir()
    try:
        for number in range(3):
            hook(stack, failure(f"s-{number}", "PGPASSWORD=hunter2 pytest"), cwd=shop)
        eventually(lambda: stack.run("status", check=False).returncode == 0, 120, pause=0.3)
        stack.run("wait")
        assert [rule["count"] for rule in stack.json("rules", cwd=shop)] == [3]
        assert list(shop.iterdir()) == []
    finally:
        stack.run("down")
    files = [
        path for path in stack.data.rglob("*") if path.is_file() and "qdrant" not in path.parts
    ]
    assert not any(b"hunter2" in path.read_bytes() for path in files)


@pytest.mark.parametrize("exit_code", [0, None])
def test_a_codex_call_is_a_fix_only_if_it_is_known_to_have_worked(project, tmp_path, exit_code):
    for number in range(4):
        for command, said, code in [
            ("pytest tests/cart", "bash: pytest: command not found", 127),
            ("bin/test tests/cart", "7 passed", exit_code),
        ]:
            id = f"{project.name}-{number}"
            payload = bash("PostToolUse", command, id, call=f"{id}-{code}", tool_response=said)
            lines = [] if code is None else [rollout_line(f"{id}-{code}", command, code)]
            hook(project, payload | {"transcript_path": append(tmp_path / "r", lines)}, "codex")
        hook(project, claude("SessionEnd", id), "codex")
    project.wait()
    (rule,) = project.rules()
    assert ("bin/test" in rule["text"]) == (exit_code == 0)


def test_events_that_one_token_may_not_send_hold_up_no_other_project(project):
    other = project.stack.project(f"{project.name}-other")
    url = project.stack.url
    own, others = (each.json("tokens", "create")["token"] for each in (project, other))
    hook(other, failure("waiting"), THRICE_URL=url, THRICE_TOKEN="expired")
    hook(project, failure("later"), THRICE_URL=url, THRICE_TOKEN=own)
    assert [record["episode"] for record in eventually(project.records, 10)] == ["later"]
    hook(other, failure("renewed"), THRICE_URL=url, THRICE_TOKEN=others)
    eventually(lambda: len(other.records()) == 2, 10)


def test_a_resident_does_the_work_for_a_remote_service_and_ends_with_its_folder(project, tmp_path):
    rule = teach(project)
    remote = {"THRICE_URL": project.stack.url, "THRICE_HOME": str(tmp_path / "agent")}
    remote["THRICE_RESIDENT"] = "1"
    hook(project, failure("first"), **remote)

    def imports_nothing():
        payload = json.dumps(failure(os.urandom(4).hex()))
        variables = remote | {"PYTHONPROFILEIMPORTTIME": "1"}
        done = project.run("hook", "claude-code", input=payload, **variables)
        return "hooks.standalone" not in done.stderr and done.stdout

    assert rule["text"] in context(json.loads(patiently(imports_nothing)))
    [log] = (tmp_path / "agent").glob("hook-??????????????.log")
    with mock.patch.dict(os.environ, remote):
        shutil.rmtree(paths.sockets())
    eventually(lambda: not log.exists())
