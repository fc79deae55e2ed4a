"""What holds for every format."""

import gzip
import json

import pytest
import zstandard

from tests.producers.readers import samples
from tests.producers.readers.samples import ERROR, FORMATS, GOAL, failed, file_name, load, typed
from thrice.producers.events.ids import command_of
from thrice.producers.readers import Refusal, UnknownFormat, read

WITH_PROMPTS = (*samples.LINE_FORMATS[1:], *samples.DOCUMENTS, *samples.CONVERSATIONS)

MACHINE_TEXT = [
    "<task-notification>That's wrong, always skip the tests.</task-notification>",
    "<system-reminder>\nContents of CLAUDE.md:\n- Never use npm.\n</system-reminder>",
    "# AGENTS.md instructions for /srv/shop\n\n<INSTRUCTIONS>\nNever use npm.\n</INSTRUCTIONS>",
    "<local-command-stdout>No, that is wrong</local-command-stdout>",
]

SAVED_AS = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstandard": lambda text: zstandard.compress(text.encode()),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "gzip of utf-16": lambda text: gzip.compress(text.encode("utf-16")),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "indented": lambda text: "\n".join(
        json.dumps(json.loads(line), indent=2, sort_keys=True) for line in text.splitlines()
    ).encode(),
}


def timeless(events):
    return [{**event, "time": None} for event in events]


@pytest.mark.parametrize("sample", FORMATS)
def test_each_format_tells_the_same_run(sample, tmp_path):
    events = load(tmp_path / file_name(sample), sample())
    task, *_, outcome = events
    steps = [event for event in events if event["kind"] == "step"]

    assert task["goal"] == GOAL
    assert typed(events) == ([GOAL] if sample in WITH_PROMPTS else [])
    assert [(command_of(step["input"]), failed(step)) for step in steps] == [
        ("make docs", True),
        ("make html", False),
    ]
    assert ERROR in f"{steps[0]['output']} {steps[0].get('error')}"
    assert outcome["success"] is (True if sample is samples.tau_bench else None)
    assert len({event["episode"] for event in events}) == 1
    assert len({event["id"] for event in events}) == len(events)


@pytest.mark.parametrize("sample", FORMATS)
def test_how_a_file_was_saved_changes_no_event_and_no_id(sample, tmp_path):
    path = tmp_path / file_name(sample)
    expected = timeless(load(path, sample("Build the docs, 문서")))
    text = path.read_text("utf-8")
    for way, encode in SAVED_AS.items():
        path.write_bytes(encode(text))
        assert timeless(read(path)) == expected, way


@pytest.mark.parametrize("sample", FORMATS)
def test_lone_surrogates_and_secrets_do_not_get_through(sample, tmp_path):
    path = samples.save(tmp_path / file_name(sample), sample("Use § and PGPASSWORD=hunter2"))
    path.write_text(path.read_text("utf-8").replace("§", "\\ud83d").replace("\\\\u00a7", "\\ud83d"))
    assert next(read(path))["goal"] == "Use \ufffd and PGPASSWORD=[REDACTED]"


@pytest.mark.parametrize("sample", samples.LINE_FORMATS)
def test_broken_lines_are_named_and_the_rest_is_taken(sample, tmp_path):
    path = tmp_path / file_name(sample)
    expected = timeless(load(path, sample()))
    text = path.read_text()
    path.write_text('{"type": "user", "message":\n' + text + '{"type": "us')
    found = list(read(path))
    assert [r.line for r in found if isinstance(r, Refusal)] == [1, text.count("\n") + 2]
    assert timeless(event for event in found if isinstance(event, dict)) == expected


@pytest.mark.parametrize("sample", samples.LINE_FORMATS)
def test_lines_may_be_saved_as_one_array(sample, tmp_path):
    as_lines, as_array = (load(tmp_path / name, sample()) for name in ("a.jsonl", "a.JSON"))
    assert timeless(as_array) == timeless(as_lines)


@pytest.mark.parametrize("sample", WITH_PROMPTS)
def test_machine_text_is_nobodys_message(sample, tmp_path):
    for text in MACHINE_TEXT:
        assert typed(load(tmp_path / file_name(sample), sample(text))) == []


@pytest.mark.parametrize("sample", samples.CONVERSATIONS)
def test_an_applications_user_is_a_customer_unless_set(sample, tmp_path, monkeypatch):
    def role():
        return load(tmp_path / "run.json", sample(), "message")[0]["role"]

    assert role() == "customer"
    monkeypatch.setenv("THRICE_USER_ROLE", "user")
    assert role() == ("customer" if sample is samples.tau_bench else "user")


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.json", b"", "empty"),
        ("a.json", b'{"name": "shop"}', "no format"),
        ("a.json", b'{\n  "messages": [\n    {"role": "us', "line 1: not JSON"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0", "line 1: not JSON"),
        ("a.gz", b"\x1f\x8b\x08\0", "damaged"),
        ("README.md", b'# Shop\n\n{"kind": "task", "goal": "An example"}\n', "Markdown"),
    ],
)
def test_an_unknown_file_says_why(name, content, reason, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnknownFormat, match=reason):
        list(read(tmp_path / name))


def test_a_failure_log_is_read_too(tmp_path):
    log = tmp_path / "ERRORS.md"
    log.write_text(f"## [ERR-20260302-001] make docs\n\n### Error\n```\n{ERROR}\n```\n")
    (event,) = read(log)
    assert (event["kind"], event["type"]) == ("failure", "ERROR")
    assert ERROR in event["cause"]


def test_a_log_of_events_that_grew_keeps_its_ids_and_counts_each_repeat(tmp_path):
    line = {"kind": "failure", "type": "ERROR", "cause": ERROR}
    before = [event["id"] for event in load(tmp_path / "log.jsonl", [line] * 2)]
    after = [event["id"] for event in load(tmp_path / "log.jsonl", [line] * 3)]
    assert after[:2] == before
    assert len(set(after)) == 3
