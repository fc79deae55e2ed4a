import gzip
import io
import json
import os

import pytest

from thrice.producers.events import MAX_EVENT_BYTES
from thrice.producers.readers import Refusal
from thrice.producers.readers.lines import read_events

TASK = {"kind": "task", "goal": "ship"}
LINE = json.dumps(TASK) + "\n"


def fates(data):
    """A taken event's goal, or a refused line's number."""
    found = read_events(io.BytesIO(data if isinstance(data, bytes) else data.encode()))
    return [item.line if isinstance(item, Refusal) else item["goal"] for item in found]


@pytest.mark.parametrize(
    "bad",
    ["no", "{", "[", '{"kind":', '{"kind": "ta', "[1, 2]", '{"kind": "?"}', "7", "[" * 100_000],
    ids=lambda bad: bad[:12],
)
def test_a_bad_line_takes_no_other_with_it(bad):
    assert fates(f"{bad}\n{LINE}{LINE}{bad}\n{LINE}") == [1, "ship", "ship", 4, "ship"]


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_an_arrays_items_count_as_lines(indent):
    assert fates(json.dumps([TASK, {}, TASK], indent=indent)) == ["ship", 2, "ship"]


def test_a_broken_document_is_refused_once():
    assert fates('{\n  "kind": "task"\n  "goal": "ship"\n}\n' + LINE) == [1, "ship"]


def test_a_line_past_the_limit_is_refused_by_its_size():
    stream = io.BytesIO(b'{"goal": "' + b"x" * MAX_EVENT_BYTES + b'"}\n' + LINE.encode())
    refusal, event = read_events(stream)
    assert refusal == Refusal(1, "larger than the limit of 8 MiB")
    assert event["goal"] == "ship"
    assert not stream.closed


def test_files_that_were_joined_may_each_have_a_byte_order_mark():
    assert fates(LINE.encode("utf-8-sig") * 2) == ["ship", "ship"]


def test_two_records_that_were_written_on_one_line_are_both_taken():
    assert fates(LINE.strip() + LINE + "no\n") == ["ship", "ship", 2]


def test_a_cut_gzip_gives_what_it_holds():
    assert fates(gzip.compress(LINE.encode() * 3)[:-6]) == ["ship", "ship", "ship", 4]


def test_an_event_on_a_pipe_does_not_wait_for_the_next():
    out, into = os.pipe()
    with open(out, "rb") as stream, open(into, "wb", buffering=0) as writer:
        writer.write(LINE.encode())
        assert next(read_events(stream))["goal"] == "ship"


def test_many_unfinished_lines_are_each_refused():
    assert fates('{"a": [1,\n{"a": "b\n' * 2000) == list(range(1, 4001))
