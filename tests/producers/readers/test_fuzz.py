"""Whatever a file holds, reading gives events, refusals or `UnknownFormat`, and never a crash."""

import io
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.producers.readers.samples import FORMATS, LINE_FORMATS, cursor
from thrice.producers.events.codec import encode
from thrice.producers.readers import Refusal, UnknownFormat
from thrice.producers.readers.files import read_stream

ODD = [None, True, -1, 1e300, float("nan"), 10**30, "", "\ud83d", "{", [], [[]], [{}], {"a": {}}]


def check(data):
    with suppress(UnknownFormat):
        for item in read_stream(io.BytesIO(data), Path("run.json")):
            assert item.reason if isinstance(item, Refusal) else encode(item)


def dump(sample, content):
    records = content if sample in LINE_FORMATS and isinstance(content, list) else [content]
    return "\n".join(map(json.dumps, records)).encode()


def slots(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@pytest.mark.parametrize("sample", [*FORMATS, cursor])
def test_any_field_may_hold_anything(sample):
    content = json.loads(json.dumps(sample()))
    for holder, key in list(slots(content)):
        kept = holder[key]
        for odd in ODD:
            holder[key] = odd
            check(dump(sample, content))
        holder[key] = kept


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(FORMATS), st.integers(0, 2000), st.integers(0, 40), st.binary(max_size=6))
def test_any_bytes_may_be_damaged(sample, at, lost, noise):
    data = dump(sample, sample())
    check(data[:at] + noise + data[at + lost :])


@pytest.mark.parametrize("depth", [100, 450, 900, 1020])
@pytest.mark.parametrize("sample", FORMATS)
def test_any_field_may_be_nested_deeply(sample, depth):
    for opening, closing in (("[", "]"), ('{"arrayValue": {"values": [', "]}}")):
        deep = opening * (depth // len(closing)) + closing * (depth // len(closing))
        data = dump(sample, sample())
        check(data.replace(b'"make docs"', deep.encode()))
        check(data.replace(b'{"stringValue": "bash"}', deep.encode()))
