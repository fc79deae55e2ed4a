"""A person's own list of rules, after an editor has saved it."""

from pathlib import Path

import pytest

from thrice.producers.hooks import personal


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_it_is_read_and_added_to_in_its_own_encoding(shop, encoding):
    personal.add("shop", "Say “please”.", "a1")
    file = Path(personal.path("shop"))
    file.write_text(file.read_text("utf-8"), encoding, newline="\r\n")
    personal.add("shop", "Café first.", "b2")
    assert personal.rules("shop") == [("Say “please”.", "a1"), ("Café first.", "b2")]
