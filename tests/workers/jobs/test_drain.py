"""What the workers make of whatever a bare Redis client puts on the streams."""

import json

from tests.harness import missing_command
from thrice.pipeline.stores.redis import keys


def test_all_four_types_are_recorded_with_the_contracts_fields(project):
    project.publish(
        *(missing_command("loop", id=f"try-{n}", time="2026-05-04T10:20:00Z") for n in range(3)),
        {"kind": "task", "episode": "chat", "goal": "Add the parser"},
        {"kind": "step", "episode": "chat", "tool": "write", "input": "parser.py", "exit_code": 0},
        {"kind": "message", "episode": "chat", "role": "assistant", "text": "I added parser.py."},
        {"kind": "message", "episode": "chat", "role": "user", "text": "no, put it under src/"},
        {"kind": "failure", "type": "MISUNDERSTAND", "cause": "Translated instead of summarising"},
    )
    records = project.records()
    assert {r["type"] for r in records} == {
        "ERROR",
        "RETRY_EXCEEDED",
        "CORRECTION",
        "MISUNDERSTAND",
    }
    first = next(record for record in records if record["event"] == "try-0")
    assert (first["episode"], first["time"]) == ("loop", "2026-05-04T10:20:00Z")
    assert {record["pattern"] for record in records} == {p["id"] for p in project.patterns()}
    journal = "".join(path.read_text() for path in project.folder.glob("memory/failures/*.md"))
    assert [journal.count(record["id"]) for record in records] == [1] * len(records)


def test_an_id_counts_once_even_on_another_stream(project):
    entry = json.dumps(missing_command(id="once", project=project.name))
    for stream in keys.EVENTS[:3]:
        project.stack.redis.xadd(stream, {"event": entry})
    project.wait()
    project.publish(missing_command(id="once"), missing_command(id="other", alias="once"))
    assert len(project.records()) == 1


def test_projects_share_no_ids_and_no_counts(stack, project):
    other = stack.project(project.name + "-b")
    project.publish(missing_command("a", id="1"), missing_command("b", id="2"))
    other.publish(missing_command("a", id="1"))
    assert [p["count"] for p in project.patterns() + other.patterns()] == [2, 1]


def test_bad_entries_become_dead_letters_and_stop_nothing(project):
    redis, stream = project.stack.redis, keys.EVENTS[9]
    bad = {
        "not JSON": b'{"kind": "step", "password": "hunter2hunter2',
        "kind must be": b'{"kind": "thought"}',
        "JSON object": b"[1]",
        "project must be": b'{"kind": "task", "goal": "g", "project": "../up"}',
        "nested": b'{"kind":"step","tool":"t","input":' + b"[" * 5000 + b"]" * 5000 + b"}",
        "larger than": b" " * (9 * 2**20),
    }
    ids = [redis.xadd(stream, {"event": entry}) for entry in bad.values()]
    ids.append(redis.xadd(stream, {"other": "field"}))
    odd = json.dumps(missing_command(project=project.name, reasoning="\ud800"))
    redis.xadd(stream, {"event": ("\ufeff" + odd + "\r\n").encode("utf-16")})
    project.wait()

    assert len(project.records()) == 1
    letters = {fields[b"entry"]: fields for _, fields in redis.xrange(keys.DEAD_LETTERS)}
    for id, reason in zip(ids, [*bad, "no field named event"], strict=True):
        assert reason in letters[id][b"reason"].decode()
        assert b"hunter2" not in letters[id][b"event"]


def test_a_raw_publishers_secret_gets_no_further_than_its_stream(project):
    command = "psql postgres://app:{}@db/shop"
    project.publish(
        *(
            missing_command(f"run-{n}", "psql", input=command.format(f"s3cret{n}xyz"))
            for n in range(3)
        )
    )
    [pattern] = project.patterns()
    assert pattern["count"] == 3
    redis = project.stack.redis
    dumped = [redis.dump(key) or b"" for key in redis.scan_iter(f"*{project.name}*")]
    files = [*project.folder.rglob("*.*"), *project.stack.data.glob("archive.db*")]
    written = [path.read_bytes() for path in files if path.is_file()]
    assert not any(b"s3cret" in data for data in dumped + written)


def test_long_output_is_cut_in_the_middle(project):
    output = "start\n" + "a line of noise\n" * 200_000 + "bash: pytest: command not found"
    project.publish(missing_command(output=output))
    assert "pytest" in project.records()[0]["cause"]
