"""The one check that every event passes."""

import zlib

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thrice.producers.environment.project import checkout, current_project
from thrice.producers.events import MAX_TEXT, BadEvent, clean
from thrice.producers.events.codec import encode, parse
from thrice.producers.redact import MARK

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=6,
)
FIELDS = ["id", "episode", "time", "input", "output", "exit_code", "error", "agent", "project"]


@given(st.dictionaries(st.sampled_from(FIELDS), JSON, max_size=3))
def test_any_value_is_refused_or_made_storable(fields):
    try:
        event = clean({"kind": "step", "tool": "bash", **fields})
    except BadEvent as error:
        assert any(name in str(error) for name in fields)
        return
    stored = orjson.loads(encode(event)[1])
    assert clean(stored) == stored


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ([], "JSON object"),
        ({}, "kind must be one of"),
        ({"kind": "task", "goal": " "}, "needs goal"),
        ({"kind": "message", "role": "system", "text": "x"}, "role must be one of"),
        ({"kind": "outcome"}, "needs success"),
        ({"kind": "outcome", "success": "yes"}, "true, false or null"),
        ({"kind": "task", "goal": "g", "time": "yesterday"}, "ISO 8601"),
        ({"kind": "task", "goal": "g", "time": 1766665000000}, "milliseconds"),
        ({"kind": "task", "goal": "g", "project": "a/b"}, "project must be"),
    ],
)
def test_a_refusal_names_its_cause(raw, cause):
    with pytest.raises(BadEvent, match=cause):
        clean(raw)


@pytest.mark.parametrize("time", [86400, "1970-01-02", "1970-01-02T01:00:00+01:00"])
def test_times_become_unix_seconds(time):
    assert clean({"kind": "task", "goal": "g", "time": time, "unknown": 1}) == {
        "kind": "task",
        "goal": "g",
        "time": 86400,
    }


def test_long_text_keeps_both_ends():
    output = clean({"kind": "step", "tool": "t", "output": "first" + " ." * 10**6 + "last"})[
        "output"
    ]
    assert (output[:5], output[-4:]) == ("first", "last")
    assert len(output) <= MAX_TEXT


def test_an_episode_stays_on_the_stream_of_its_checksum():
    stream, entry = encode(clean({"kind": "task", "goal": "g", "episode": "run-7"}), "shop")
    assert stream == f"thrice:events:{zlib.crc32(b'run-7') % 16}"
    assert parse(entry)["project"] == "shop"


@pytest.mark.parametrize(
    "remote", ["git@example.org:Acme/Shop.git", "https://user@example.org/acme/shop/"]
)
def test_a_repository_and_its_worktrees_are_one_project(tmp_path, remote):
    main, worktree = tmp_path / "main", tmp_path / "feature"
    (main / ".git/worktrees/feature").mkdir(parents=True)
    (main / ".git/config").write_text(f'[remote "origin"]\n\turl = {remote}\n')
    (main / ".git/worktrees/feature/commondir").write_text("../..\n")
    (worktree / "src").mkdir(parents=True)
    (worktree / ".git").write_text(f"gitdir: {main}/.git/worktrees/feature\n")
    assert current_project(main) == current_project(worktree / "src") == "acme-shop"
    assert checkout(worktree / "src") == main


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        (["deploy", "--password", "hunter two!", "-v"], ["deploy", "--password", MARK, "-v"]),
        (["mysql", "-phunter2", "shop"], ["mysql", f"-p{MARK}", "shop"]),
        (["curl", "-u", "ana:hunter2", "localhost"], ["curl", "-u", f"ana:{MARK}", "localhost"]),
        (["redis-cli", "-a", "it's-secret", "ping"], ["redis-cli", "-a", MARK, "ping"]),
        (["mkdir", "-p", "build"], None),
        (["python", "-c", "login(password=form.pw) and go()"], None),
    ],
)
def test_a_command_given_as_words_loses_its_secrets_too(words, kept):
    event = clean({"kind": "step", "tool": "run", "input": {"command": words}})
    assert event["input"] == {"command": kept or words}
    assert clean(event) == event
