"""Text in another encoding is refused with the cause, and never becomes a rule."""

import json

import httpx

from tests.harness import eventually, missing_command
from thrice.producers.events.codec import STREAMS

CAUSES = ("диск полон", "порт занят", "файл пропал")


def lines(events, encoding="cp1251"):
    return [json.dumps(event, ensure_ascii=False).encode(encoding) for event in events]


def reports(**fields):
    return [{"kind": "failure", "type": "ERROR", "cause": cause, **fields} for cause in CAUSES]


def test_reports_are_refused_line_by_line(project):
    body = b"\n".join([*lines(reports()), *lines(reports()[:1], "utf-8")])
    url = f"{project.stack.url}/v1/events?project={project.name}"
    reply = httpx.post(url, content=body, trust_env=False).json()
    assert (reply["accepted"], [error["line"] for error in reply["errors"]]) == (1, [1, 2, 3])
    assert "cause holds bytes that are not UTF-8" in reply["errors"][0]["reason"]

    done = project.run("publish", input=b"\n".join(lines(reports())), check=False)
    assert (done.returncode, (done.stdout + done.stderr).count(b"not UTF-8")) == (1, 3)
    project.wait()
    assert [record["cause"] for record in project.records()] == [CAUSES[0]]


def test_a_dead_letter_keeps_the_bytes(project):
    (entry, *_) = lines(reports(project=project.name))
    project.stack.redis.xadd(STREAMS[0], {"event": entry})

    def letters():
        return [d for d in project.json("dead-letters", "list") if project.name in d["event"]]

    (letter,) = eventually(letters)
    project.run("dead-letters", "clear", letter["id"])
    assert "not UTF-8" in letter["reason"]
    assert "\\xe4\\xe8\\xf1\\xea" in letter["event"]


def test_a_tools_output_is_taken_but_makes_no_rule_if_its_cause_cannot_be_read(project):
    step = {"kind": "step", "tool": "bash", "input": "./deploy", "exit_code": 1}
    unreadable = [step | {"output": f"error: {cause}"} for cause in CAUSES[:2] * 2]
    stray = missing_command(output="é\nbash: pytest: command not found")
    project.run("publish", input=b"\n".join(lines(unreadable) + lines([stray] * 3, "latin-1")))
    project.wait()
    assert len(project.records()) == 7
    assert ["pytest" in rule["text"] for rule in project.rules()] == [True]
    assert any("not UTF-8" in pattern["why"] for pattern in project.patterns())


def test_half_an_emoji_in_valid_json_is_no_wrong_encoding(project):
    cut = {"kind": "failure", "type": "ERROR", "cause": "\udca1 the lamp 💡 is off in \\udca1"}
    project.run("publish", input=json.dumps(cut))
    project.run("publish", input=json.dumps(cut, indent=1))
    project.wait()
    assert [r["cause"] for r in project.records()] == ["\ufffd the lamp 💡 is off in \\udca1"] * 2


def test_a_journal_is_refused_entry_by_entry(project, tmp_path):
    entries = (f"## 10:00 - [ERROR] Deploy\n- **Cause:** {c}\n" for c in (*CAUSES, "no disk"))
    (tmp_path / "2026-03-02.md").write_bytes("".join(entries).encode("cp1251"))
    done = project.run("learn", tmp_path / "2026-03-02.md", check=False)
    assert (done.stdout + done.stderr).count("not UTF-8") == 3
    assert [record["cause"] for record in project.records()] == ["no disk"]
