"""Fake secrets are joined from pieces, so that no scanner takes this file for a leak."""

from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thrice.producers.events import clean
from thrice.producers.redact import MARK, names_secret, redact
from thrice.producers.redact.secrets import SIGNS

SECRET = "hunter" + "2Xq9"
RANDOM = "aB3dE6gH9j" * 4
ROW = "MIIEvQIBADANBgkq" * 4
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))

PLACES = [
    "psql postgres://app:§@db/shop",
    "redis://:§@cache:6379/0",
    "git clone https://ana@example.com:§@example.com/shop.git",
    "curl -H 'Authorization: Bearer §' https://example.com",
    "Authorization: Basic §",
    "sent Bearer § twice",
    "Cookie: §",
    "PGPASSWORD=§ psql",
    "export OPENAI_API_KEY='§'",
    "AWS_SECRET_ACCESS_KEY = §",
    "aws configure set aws_secret_access_key §",
    'db_password = "§"',
    '{"password": "§", "user": "ana"}',
    '{\\"client_secret\\": \\"§\\"}',
    "{'apiKey': '§'}",
    "os.environ['GITHUB_TOKEN'] = '§'",
    "db:\n  password: §\n",
    "X-Api-Key: §",
    "https://example.com/?access_token=§&page=2",
    "Server=db;Pwd=§;",
    "//registry.example.com/:_authToken=§",
    "tool --password § --verbose",
    "tool --api-key=§",
    "mysql -u root -p§ shop",
    "curl -u ana:§ https://example.com",
    "redis-cli -a § ping",
    "sshpass -p § ssh -p 22 host",
    "docker login -u ana -p § example.com",
    "CREATE USER ana IDENTIFIED BY '§';",
    "ALTER ROLE ana WITH PASSWORD '§';",
    "İ 비밀번호 password=§",
]


@pytest.mark.parametrize("place", PLACES)
def test_only_the_secret_goes(place):
    secret = f"sid={SECRET}" if place.startswith("Cookie") else SECRET
    assert redact(place.replace("§", secret)) == place.replace("§", MARK)


@pytest.mark.parametrize("password", ["letters", "p@ss:w0rd", "a/b#c?d", "12345", "S3&cr!t"])
@pytest.mark.parametrize(
    "place", ["psql postgres://app:§@db/shop", "PGPASSWORD=§ psql", "mysql -p§ shop"]
)
def test_failures_that_differ_only_in_the_password_become_equal(place, password):
    assert redact(place.replace("§", password)) == place.replace("§", MARK)


TOKENS = [
    *(prefix + RANDOM for prefix in ("ghp_", "github_pat_", "sk-", "sk-ant-api03-", "hf_")),
    *(prefix + RANDOM for prefix in ("xoxb-", "glpat-", "AIza", "sk_live_", "npm_")),
    "AKIA" + "IOSFODNN7EXAMPLE",
    ".".join(["eyJ" + RANDOM, "eyJ" + RANDOM, RANDOM]),
]


@pytest.mark.parametrize("token", TOKENS)
def test_tokens_are_known_by_shape(token):
    assert redact(f"401: {token} was refused") == f"401: {MARK} was refused"
    assert redact(f"first\\n{token}") == f"first\\n{MARK}"


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\\n"])
@pytest.mark.parametrize(
    "rows", [[BEGIN, ROW, ROW, "Zm9v==", END], [BEGIN, ROW, ROW], [ROW, ROW, "Zm9v==", END]]
)
def test_private_keys_go_even_when_cut(rows, gap):
    result = redact(f"key: {gap.join(rows)} and then it failed")
    assert "MIIE" not in result
    assert "Zm9v" not in result
    assert result.endswith("and then it failed")


@pytest.mark.parametrize(
    "text",
    [
        "SyntaxError: Unexpected token: '}'",
        'FATAL: password authentication failed for user "app"',
        "Invalid token: expired",
        "KeyError: 'password'",
        "def login(user, password: str, token=None):",
        "connect(user=user, password=password)",
        "token = lexer.next_token()",
        'password = getpass("Password: ")\nprint("done")',
        "if password == other:",
        "max_tokens=4096 primary_key=True sort_key=name2 PWD=/srv/shop",
        "--- PASS: TestCart (0.01s)",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "export API_KEY=$API_KEY",
        "postgres://app:${DB_PASSWORD}@db/shop",
        "http://localhost:8080/users/@ana git@example.com:shop/cart.git",
        "docker login --password-stdin; mkdir -p build; mysql -p shop",
        "use Bearer authentication",
        "task-0123456789abcdef0123456789 sk-learn-compatible-estimator",
        "commit 3ea751c087f32b16e039a2233dd6eefecef325d5",
    ],
)
def test_ordinary_code_and_errors_stay(text):
    assert redact(text) == text


def test_arguments_are_judged_by_name():
    assert all(map(names_secret, ["password", "apiKey", "X-Auth-Token", "client_secret"]))
    assert not any(map(names_secret, ["key", "max_tokens", "page_token", "bypass", "command"]))
    event = clean({"kind": "step", "tool": "login", "input": {"user": "ana", "password": "x y"}})
    assert event["input"] == {"user": "ana", "password": MARK}


PIECES = [part for place in PLACES for part in place.split("§")] + [SECRET, BEGIN, END, ROW, "\n"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, *TOKENS, " ", "=", '"']), max_size=5).map("".join))
def test_the_quick_look_never_passes_over_a_finder_that_would_find_something(text):
    data = text.encode("ascii", "replace")
    passed_over = set(SIGNS.all) - SIGNS.finders(text.encode())
    assert not [span for finder in passed_over for span in finder(text, data.lower().decode())]


@pytest.mark.parametrize("place", PLACES)
def test_a_new_process_and_a_busy_one_choose_the_same_finders(place, monkeypatch):
    text = place.replace("§", SECRET).encode()
    monkeypatch.setattr(SIGNS, "texts", count())
    in_a_new_process = SIGNS.finders(text)
    monkeypatch.setattr(SIGNS, "texts", count(10**6))
    assert SIGNS.finders(text) == in_a_new_process != set()


@pytest.mark.parametrize("unit", ["sk-", "eyJaaaaaaaaa-", "://a:", 'password="', "mysql ", BEGIN])
def test_a_secret_is_found_behind_a_long_run_of_false_starts(unit):
    assert SECRET not in redact(f"{unit * 20_000}\nPGPASSWORD={SECRET}")


def test_a_doubled_quote_does_not_end_an_sql_password():
    assert redact("CREATE USER a WITH PASSWORD 'Zq7''sekrit9';").endswith("'[REDACTED]';")
