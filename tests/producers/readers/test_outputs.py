"""The words in which agents report a call's result."""

import pytest

from thrice.producers.events.harness_text import refusal_reason
from thrice.producers.readers.copilot_output import copilot_result
from thrice.producers.readers.gemini_output import SHELL, gemini_result


@pytest.mark.parametrize(
    ("text", "code", "output"),
    [
        ("no tox\n<shellId: 4 completed with exit code 127>", 127, "no tox"),
        ("<exited with exit code 0>", 0, ""),
        ("<exited with exit code 1>\n<exited with exit code 0>", 0, "<exited with exit code 1>"),
        ("no tox\n<exited with exit code 2>\n\n[thrice] Use uv.", 2, "no tox"),
    ],
)
@pytest.mark.parametrize("failed", [False, True])
def test_copilot_ends_a_command_with_its_exit_code(text, code, output, failed):
    assert copilot_result("bash", text, failed) == ({"output": output, "exit_code": code}, None)


def test_a_file_that_quotes_copilot_has_no_exit_code():
    text = "<exited with exit code 1>"
    assert copilot_result("view", text) == ({"output": text, "error": False}, None)


def test_a_copilot_command_that_goes_on_has_no_result_yet():
    text = "building\n<command with shellId: 7 is still running after 30 seconds. Use read_bash.>"
    assert copilot_result("bash", text) == ({"output": "building", "unsure": True}, "7")


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("Output: ok\nProcess Group PGID: 9", {"output": "ok", "exit_code": 0}),
        ("Output: (empty)\nExit Code: 1\nProcess Group PGID: 9", {"output": "", "exit_code": 1}),
        ("Output: Exit Code: 3\nok", {"output": "Exit Code: 3\nok", "exit_code": 0}),
        ("Output: (empty)\nSignal: 9", {"output": "", "exit_code": 137}),
        (
            "<untrusted_context>\nOutput: no tox\nExit Code: 127\n</untrusted_context>\n\n"
            "<hook_context>[thrice] Use uv.</hook_context>",
            {"output": "no tox", "exit_code": 127},
        ),
        (
            "Command: tox\nDirectory: (root)\nStdout: (empty)\nStderr: no tox\nError: (none)\n"
            "Exit Code: 127\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 9",
            {"output": "no tox", "exit_code": 127},
        ),
        ("Command was cancelled by user before it could complete.", None),
    ],
)
def test_gemini_names_an_exit_code_only_if_it_is_not_zero(text, result):
    assert gemini_result(SHELL, text) == result


def test_a_refusal_is_no_failure():
    said = "The user rejected this tool call. User feedback: use pnpm"
    assert copilot_result("bash", said, failed=True) == (None, None)
    assert refusal_reason(said) == "use pnpm"
    assert gemini_result(SHELL, "[Operation Cancelled] Reason: User denied", failed=True) is None
    assert gemini_result(SHELL, "Tool execution denied by policy.", failed=True)["refused"]
    assert copilot_result("bash", "Denied by preToolUse hook: no", failed=True)[0]["refused"]
