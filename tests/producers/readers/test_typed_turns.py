"""All the ways in which a person's words get into a transcript."""

import pytest

from tests.producers.readers.samples import GOAL, TIME, claude_code, claude_line, codex, load, typed

WORDS = "no, use pnpm here, not npm"


def queue(operation, **more):
    line = {"type": "queue-operation", "sessionId": "s-1", "timestamp": TIME}
    return line | {"operation": operation} | more


def attachment(**more):
    line = {"type": "attachment", "uuid": "q-1", "sessionId": "s-1", "timestamp": TIME}
    return line | {"attachment": {"type": "queued_command", "prompt": WORDS} | more}


ENQUEUE = queue("enqueue", content=WORDS)


@pytest.mark.parametrize(
    ("lines", "heard"),
    [
        ([attachment()], [WORDS]),
        ([ENQUEUE, queue("remove")], [WORDS]),
        ([ENQUEUE, queue("remove"), attachment()], [WORDS]),
        ([ENQUEUE, queue("dequeue"), claude_line("user", "u-2", WORDS)], [WORDS]),
        ([ENQUEUE, queue("popAll")], []),
        ([attachment(commandMode="task-notification")], []),
    ],
)
def test_a_turn_typed_while_claude_code_works_is_heard_once(tmp_path, lines, heard):
    assert typed(load(tmp_path / "s.jsonl", [*claude_code(), *lines])) == [GOAL, *heard]


@pytest.mark.parametrize(("answer", "heard"), [(WORDS, [WORDS]), ("npm", [])])
def test_a_written_answer_is_heard_and_a_picked_one_is_not(tmp_path, answer, heard):
    questions = [{"question": "Which?", "options": [{"label": "npm"}, {"label": "yarn"}]}]
    use = {"type": "tool_use", "id": "t", "name": "AskUserQuestion", "input": {}}
    back = {"type": "tool_result", "tool_use_id": "t", "content": "User has answered."}
    result = {"questions": questions, "answers": {"Which?": answer}}
    lines = [
        claude_line("assistant", "a-9", [use]),
        claude_line("user", "u-9", [back], toolUseResult=result),
    ]
    assert typed(load(tmp_path / "s.jsonl", [*claude_code(), *lines])) == [GOAL, *heard]


@pytest.mark.parametrize("heading", ["## My request for Codex:", "## My request:"])
def test_a_prompt_under_an_attachment_is_heard_in_codex(tmp_path, heading):
    prompt = f"\n# Files mentioned by the user:\n\n## a.png: /srv/a.png\n\n{heading}\n{WORDS}\n"
    assert typed(load(tmp_path / "s.jsonl", codex(prompt))) == [WORDS]
