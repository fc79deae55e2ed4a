"""Personal data is masked, and what only looks like it is not. The numbers are samples."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thrice.producers.environment.masking import kinds_in, local_kinds, masked
from thrice.producers.redact.personal import KINDS, MARKS, mask, mask_value

ANYWHERE = {
    "email": [
        *("ana@example.com", "Ana.O'Neil+shop@mail.example.co.uk", "ANA@EXAMPLE.COM"),
        *("josé@correo.example", "12345@163.com", "ana%40example.com", "a_b@my-shop.consulting"),
    ],
    "card": [
        *("4111111111111111", "4242 4242 4242 4242", "5555-5555-5555-4444", "3782 822463 10005"),
        *(
            "378282246310005",
            "6011111111111117",
            "2223003122003222",
            "4111\xa01111\xa01111\xa01111",
        ),
    ],
    "iban": [
        *("DE89370400440532013000", "DE89 3704 0044 0532 0130 00", "GB82 WEST 1234 5698 7654 32"),
        *("nl91abna0417164300", "FR14 2004 1010 0505 0001 3M02 606", "BE68 5390 0754 7034"),
    ],
    "national_id": [
        *("078-05-1120", "AB123456C", "QQ 12 34 56 C", "529.982.247-25", "900101-1234568"),
        *("11010519491231002X", "756.9217.0769.85"),
    ],
    "phone": ["+14155550142", "+44 20 7946 0958", "+1 (415) 555-0142", "(415) 555-0142"],
}
PLACES = ["§", "no account for §.", "(§) and more", '{"to": "§"}', "first\\nby §, then", "a=§&b=1"]
LABELLED = [
    ("phone", "Phone: §", "415-555-0142"),
    ("phone", "my phone number is §, thanks", "(415) 555 0142"),
    ("phone", '{"phone_number": "§"}', "4155550142"),
    ("phone", '{\\"mobilePhone\\": \\"§\\"}', "07700 900123"),
    ("phone", '{"phone": {"number": "§"}}', "555-0142"),
    ("phone", '"phones": ["§", "§"]', "415.555.0142"),
    ("phone", "<tel>§</tel>", "06 12 34 56 78"),
    ("phone", "Tel. §", "030/1234567"),
    ("phone", "Call me at § today", "415-555-0142"),
    ("phone", "notify --phone § --now", "4155550142"),
    ("phone", "no customer with phone '§'", "4155550142"),
    ("phone", "name,phone,city\nAna,§,Oslo\nBen,§,Rome", "415-555-0142"),
    ("phone", " name | mobile\n------+-------\n Ana  | §\n", "415 555 0142"),
    ("phone", "전화번호: §", "010-1234-5678"),
    ("phone", "手机号是§", "13800138000"),
    ("national_id", "SSN §", "078051120"),
    ("national_id", "social security number: §", "078 05 1120"),
    ("national_id", "passport no. § expired", "C01X00T47"),
    ("national_id", '"national_id": "§"', "12345678Z"),
    ("national_id", "Aadhaar: §", "2345 6789 0124"),
    ("national_id", "codice fiscale §", "RSSMRA85M01H501Z"),
    ("national_id", "tax_id=§", "12-3456789"),
    ("national_id", "driver's license §", "D1234567"),
    ("card", "card number § is not valid", "4111 1111 1111 1112"),
    ("card", '"cvv": "§"', "123"),
    ("card", "§ 12/29", "4111 1111 1111 1111"),
    ("email", "Author: Ana <§>", "ana@example.com"),
    ("email", "GET https://example.com/users/§: 404", "ana@example.com"),
    ("email", "first\\n§", "ana@example.com"),
    ("email", "邮箱是§。", "ana@example.com"),
]
ORDINARY = [
    "git@github.com:shop/cart.git ssh://git@example.com/shop ana@example.com:shop/cart.git",
    "ssh -i key -p 22 deploy@prod.example.com uptime; scp a deploy@prod.example.com:/srv",
    "postgres://app:[REDACTED]@db.example.com/shop https://ana@example.com/shop.git",
    "react@18.2.0 @types/node@20.x vite@5.0.0-beta.rc actions/checkout@v4.1.x icon@2x.png",
    "getty@tty1.service x@self.weight\\n@pytest.fixture\n+@pytest.mark.slow",
    "Co-Authored-By: Bot <noreply@example.com>",
    "4111111111111112 1767031234567 0.4111111111111111 DE89370400440532013001",
    "123e4567-e89b-42d3-a456-426614174000 3ea751c087f32b16e039a2233dd6eefecef325d5",
    "2026-01-02 03:04:05 +0000, order 415-555-0142, 10.0.0.1, run 25554123456",
    "hotel 1234567, cell 12, phone 2026-01-02, sin(0.5235987), span 12345678, mobile: 768px",
]


def test_what_has_a_form_of_its_own_goes_wherever_it_stands():
    wrong = [
        result
        for kind, values in ANYWHERE.items()
        for value in values
        for place in PLACES
        if (result := mask(place.replace("§", value))) != place.replace("§", MARKS[kind])
    ]
    assert wrong == []


@pytest.mark.parametrize(("kind", "place", "value"), LABELLED)
def test_only_the_data_goes_and_only_if_its_kind_is_chosen(kind, place, value):
    text = place.replace("§", value)
    assert mask(text) == place.replace("§", MARKS[kind])
    assert mask(text, set(KINDS) - {kind}) == text


@pytest.mark.parametrize("text", ORDINARY)
def test_what_only_looks_like_it_stays(text):
    assert mask(text) == text


def test_a_key_labels_its_value():
    given = {
        "customer": {"homePhone": 4155550142, "ssn": "078051120", "card": 4111111111111111},
        "phones": [{"type": "work", "number": "555-0142"}],
        "fields": [{"name": "mobile", "value": "555-0142"}],
        "ana@example.com": {"order": 4155550142, "phone": "unknown", "phone_verified": True},
    }
    assert mask_value(given) == {
        "customer": {"homePhone": "[PHONE]", "ssn": "[NATIONAL_ID]", "card": "[CARD]"},
        "phones": [{"type": "work", "number": "[PHONE]"}],
        "fields": [{"name": "mobile", "value": "[PHONE]"}],
        "[EMAIL]": {"order": 4155550142, "phone": "unknown", "phone_verified": True},
    }


def test_ids_stay_since_two_must_never_become_one():
    event = {"kind": "task", "episode": "ana@example.com", "goal": "mail ana@example.com"}
    assert masked(event, KINDS) == event | {"goal": "mail [EMAIL]"}


PIECES = [*(v for values in ANYWHERE.values() for v in values), *(p for _, p, _ in LABELLED)]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map(" ; ".join))
def test_masking_twice_changes_nothing(text):
    assert mask(mask(text)) == mask(text)


@pytest.mark.parametrize(
    ("setting", "kinds"),
    [("none", ()), (False, ()), ([], ()), ("card, email", ("email", "card")), (True, KINDS)],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_setting_is_read_from_the_checkout(setting, kinds, encoding, tmp_path):
    (tmp_path / "thrice.toml").write_text(f"mask = {json.dumps(setting)}", encoding=encoding)
    assert kinds_in(setting) == local_kinds(tmp_path) == kinds


def test_a_wrong_setting_is_named_and_unmasks_nothing(monkeypatch):
    with pytest.raises(ValueError, match="some of email, card"):
        kinds_in(["emial"])
    monkeypatch.setenv("THRICE_MASK", "emial")
    assert local_kinds() == KINDS


@pytest.mark.parametrize("text", ["cell 12345678 failed", "cart.py-12-@pytest.fixture"])
def test_a_notebooks_cell_and_a_decorator_in_greps_output_stay(text):
    assert mask(text) == text


def test_a_column_of_an_sql_insert_is_a_label():
    statement = "insert into people (`id`, `phone`, ssn) values (12345678, '{}', {})"
    masked_statement = statement.format("[PHONE]", "[NATIONAL_ID]")
    assert mask(statement.format("415 555 0143", "536904398")) == masked_statement
