"""A leaked string goes from any packing, and nothing else changes."""

import json

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack

from thrice.pipeline.safety.scrub import PLACEHOLDER, Scrubber

LEAKED = 'Xk29"Lq81\\MvBn4 Tré56wZp0'
PACKINGS = [
    (lambda value: json.dumps(value).encode(), json.loads),
    (msgpack.encode, msgpack.decode),
    (
        lambda value: msgpack.encode([zstandard.compress(msgpack.encode(value))]),
        lambda data: msgpack.decode(zstandard.decompress(msgpack.decode(data)[0])),
    ),
]


@given(st.text(), st.text(), st.sampled_from(PACKINGS))
def test_it_goes_from_keys_and_values_in_any_packing(before, after, packing):
    def around(text):
        return {"n": 7, text: [before + text + after, None]}

    pack, unpack = packing
    assert unpack(Scrubber(LEAKED, "").data(pack(around(LEAKED)))) == around(PLACEHOLDER)


@given(st.sampled_from([b"", b"{", b"\x92", b"\x28\xb5\x2f\xfd"]), st.binary())
def test_other_data_is_left_byte_for_byte(start, rest):
    assert Scrubber(LEAKED, "").data(start + rest) == start + rest


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (LEAKED.upper(), PLACEHOLDER),
        (LEAKED.replace(" ", "\n  "), PLACEHOLDER),
        (json.dumps([LEAKED]), f'["{PLACEHOLDER}"]'),
        (f"a {LEAKED[:14]}…", f"a {PLACEHOLDER}…"),
        (f"a {LEAKED[:12]}", f"a {PLACEHOLDER}"),
        (
            f"{LEAKED[:12]}\n[... cut ...]\n{LEAKED[-12:]} b",
            f"{PLACEHOLDER}\n[... cut ...]\n{PLACEHOLDER} b",
        ),
        (f"{LEAKED[:14]} is something else", f"{LEAKED[:14]} is something else"),
    ],
)
def test_it_is_known_as_thrice_may_have_rewritten_it(text, left):
    assert Scrubber(LEAKED, "").text(text) == left


def test_a_number_that_was_stored_as_one():
    assert (
        Scrubber("4929123456781", "").data(b'{"card":4929123456781}') == b'{"card":"[FORGOTTEN]"}'
    )
