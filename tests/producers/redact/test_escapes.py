"""Private data between escapes or terminal formatting. `§` is where it stands."""

from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thrice.producers.redact import MARK, redact
from thrice.producers.redact.escapes import Decoded
from thrice.producers.redact.personal import mask

PASSWORD = "Tr0ub" + "4dor9x"


@pytest.mark.parametrize(
    "form",
    [
        "\x1b[32mDB_PASSWORD\x1b[0m=§",
        '\x1b[1;34m"password"\x1b[0m: \x1b[32m"§"\x1b[0m,',
        '{"log": "\\u001b[32mDB_PASSWORD\\u001b[0m=§"}',
        "next=DATABASE_URL%3Dpostgres%3A%2F%2Fapp%3A§%40db",
        "state=%7B%22password%22%3A%22§%22%7D",
        '"postgres:\\/\\/app:§@db\\/shop"',
        '"https:\\/\\/hooks.slack.com\\/services\\/§"',
        "{&quot;password&quot;:&quot;§&quot;}",
        "{&#34;password&#34;:&#x22;§&#x22;}",
        "{\\u0022password\\u0022:\\u0022§\\u0022}",
        "DB_PASSWORD\xa0=\xa0§",
        "│ id │ password │\n├────┼──────────┤\n│ 1  │ § │",
        "┃ id ┃ password ┃\n┡━━━━╇━━━━━━━━━━┩\n│ 1  │ § │",
    ],
)
def test_only_the_secret_goes(form):
    assert redact(form.replace("§", PASSWORD)) == form.replace("§", MARK)


@pytest.mark.parametrize(
    ("form", "value", "mark"),
    [
        ("\x1b[32m§\x1b[0m", "4539148803436467", "[CARD]"),
        ('\x1b[34m"phone"\x1b[0m: \x1b[32m"§"', "415 555 0143", "[PHONE]"),
        ("?card=§&n=1", quote("4539 1488 0343 6467"), "[CARD]"),
        ("?to=01%7c§&n=1", quote("ana+x@example.com"), "[EMAIL]"),
        ("<td>§</td>", "ana&#64;example.com", "[EMAIL]"),
        ("q=ssn%3D§", "536904398", "[NATIONAL_ID]"),
        ("│ id │ phone │\n├────┼───────┤\n│ 1  │ § │", "415 555 0143", "[PHONE]"),
    ],
)
def test_only_the_personal_data_goes(form, value, mark):
    assert mask(form.replace("§", value)) == form.replace("§", mark)


AROUND = st.lists(st.sampled_from(["\x1b[0m", "%3D", "&quot;", "\\/", "├──", "\\u0022", " ", "x"]))


@settings(derandomize=True, deadline=None)
@given(AROUND.map("".join), AROUND.map("".join))
def test_a_place_in_the_decoded_text_is_found_in_the_original(before, after):
    inside = "%51\x1b[1mQ%51"
    decoded = Decoded(before + inside + after)
    start = decoded.text.index("QQQ")
    assert decoded.in_original([(start, start + 3)]) == [(len(before), len(before + inside))]
