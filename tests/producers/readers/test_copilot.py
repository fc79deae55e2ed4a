import pytest

from tests.producers.readers.samples import (
    ERROR,
    GOAL,
    MAKE_DOCS,
    SECONDS,
    copilot,
    copilot_call,
    copilot_line,
    failed,
    load,
    save,
    typed,
)
from thrice.producers.events.ids import nth_step_id
from thrice.producers.readers.files import describe


@pytest.fixture
def path(tmp_path):
    return tmp_path / "events.jsonl"


def test_a_step_has_its_time_its_folder_and_the_hooks_id(path):
    moved = copilot_line("session.context_changed", "4", cwd="/srv/shop/docs")
    again = copilot_call("5", "<exited with exit code 0>")
    first, _, last = load(path, [*copilot(), moved, *again], "step")
    assert (first["time"], first["cwd"], last["cwd"]) == (SECONDS, "/srv/shop", "/srv/shop/docs")
    assert [first["alias"], last["alias"]] == [nth_step_id("p-1", MAKE_DOCS, n) for n in (1, 2)]


def test_the_log_tells_its_repository(path):
    source = describe(save(path, copilot(repository="ana/shop", repositoryHost="example.com")))
    assert (source.folder, source.remote) == ("/srv/shop", "example.com:ana/shop")


def test_the_exit_code_may_be_a_field(path):
    end = {"success": True, "result": {"content": ERROR}, "shellExecution": {"exitCode": 2}}
    (step,) = load(path, copilot_call("1", "", **end), "step")
    assert (step["exit_code"], step["output"]) == (2, ERROR)


def test_a_long_command_takes_the_exit_code_of_its_last_poll(path):
    running = "building\n<command with shellId: 7 is still running after 30 seconds.>"
    ended = f"{ERROR}\n<shellId: 7 completed with exit code 2>"
    lines = copilot_call("1", running) + copilot_call("2", ended, "read_bash", {"shellId": "7"})
    (step,) = filter(failed, load(path, lines, "step"))
    assert (step["input"], step["output"]) == (MAKE_DOCS, f"building\n{ERROR}")


def test_a_refusal_is_no_failure_and_its_reason_is_a_message(path):
    def denied(id, message):
        return copilot_call(id, "", success=False, error={"code": "denied", "message": message})

    lines = denied("1", "The user rejected this tool call. User feedback: use pnpm")
    _, step, _ = events = load(path, lines + denied("2", "A rule forbids this."))
    assert (typed(events), step["refused"], failed(step)) == (["use pnpm"], True, False)


def test_only_what_a_person_typed_is_theirs(path):
    lines = [
        *copilot(),
        copilot_line("user.message", "4", content="Go on.", isAutopilotContinuation=True),
        copilot_line("user.message", "5", content="Never use npm.", source="skill-npm"),
        copilot_line("user.message", "6", content="Find it.") | {"agentId": "helper"},
        *copilot_call("7", "User selected: Yes", "ask_user", {"question": "Push?"}),
        *copilot_call("8", "User responded: never push", "ask_user", {"question": "Push?"}),
    ]
    events = load(path, lines)
    assert typed(events) == [GOAL, "never push"]
    assert {event["episode"] for event in events} == {"p-1", "p-1/helper"}
