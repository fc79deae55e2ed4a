"""Backup, restore and reindex."""

import json
import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.end_to_end.fleet.servers import Fleet
from tests.harness import Project, Stack, eventually, missing_command
from tests.pipeline.learner import sh
from tests.pipeline.requests.conversations import conversation
from tests.qdrant_http import QdrantHttp
from tests.workers.maintenance import saved
from tests.workers.maintenance.work import knowledge, runs
from thrice.pipeline.embedder import DEFAULT_MODEL, fetch
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.redis import connection


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("source")) as stack:
        shop = stack.project("shop")
        shop.publish(*runs("a", "b", "c"), *runs("d", "e", command="tox", fix="nox"))
        stack.known, stack.shop = knowledge(shop), shop
        stack.backup = Path(stack.json("backup", stack.root / "all.zip")["path"])
        yield stack


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("target")) as stack:
        yield stack


def test_a_backup_is_private_and_replaces_nothing_unasked(source):
    assert source.backup.stat().st_mode & 0o777 == 0o600
    with pytest.raises(InvalidRequest, match="exists already"):
        source.call("backup", path=str(source.backup))
    with pytest.raises(InvalidRequest, match=r"cannot write .*No such file"):
        source.call("backup", path=str(source.root / "absent/all.zip"))
    assert not list(source.root.glob(".thrice-*"))


def test_reindex_gives_the_same_answers(source):
    assert "thrice_guardrails" in source.json("reindex")["collections"]
    assert knowledge(source.shop) == source.known
    assert source.known["advice"]
    assert source.known["examples"]


def test_the_embedded_stack_moves_to_servers_and_goes_on_counting(source, tmp_path):
    with Fleet(tmp_path) as fleet, QdrantHttp() as qdrant:
        url, _ = fleet.plain_redis()
        source.call("detach", project="shop", path=str(source.shop.folder))
        shutil.rmtree(source.shop.folder)
        source.shop.folder.mkdir()
        with fleet.machine("new", THRICE_REDIS_URL=url, THRICE_QDRANT_URL=qdrant.url) as moved:
            assert moved.json("restore", source.backup)["projects"] == ["shop"]
            shop = Project(moved, "shop", source.shop.folder)
            assert knowledge(shop) == source.known
            assert not (moved.data / "qdrant").exists()
            assert "pytest" in shop.read()
            [journal] = shop.folder.glob("memory/failures/*.md")
            assert journal.read_text().count("thrice:record") == 5

            shop.publish(*runs("a", "d"), *runs("f", command="tox", fix="nox"))
            assert [rule["count"] for rule in shop.rules()] == [3, 3]


def restored(stack, path):
    stack.call("restore", path=str(path), replace=True)
    stack.wait()
    return Project(stack, "shop", stack.data / "projects/shop")


@pytest.mark.parametrize(
    ("name", "records"), [("format-1.zip", 6), *((f"format-{n}.zip", 13) for n in (2, 3, 4))]
)
def test_a_store_saved_in_any_format_opens_and_goes_on(target, name, records):
    shop = restored(target, saved.PATH.with_name(name))
    known = knowledge(shop)
    assert (len(known["records"]), known["examples"]) == (records, ["a", "b", "c"])
    assert known["advice"] == [saved.EDITED]
    assert saved.EDITED in shop.read()
    assert [letter["event"] for letter in target.call("dead_letters")["items"]] == ["{"]

    shop.publish(*runs("a"), missing_command("open", "tox"), missing_command("new", "tox"))
    assert [rule["count"] for rule in shop.rules() if "tox" in rule["text"]][:1] == [3]


@pytest.mark.parametrize("name", ["format-2.zip", "format-3.zip"])
def test_a_saved_store_keeps_its_tries_and_a_run_that_was_midway_adds_its_own(target, name):
    shop = restored(target, saved.PATH.with_name(name))
    (rule,) = (rule for rule in shop.rules() if "make quota" in rule["text"])
    shown = shop.call("rules.show", rule=rule["id"])
    assert shown["fix"]["quotes"] == ["make quota"]
    assert shown["for"] == ["the remedy worked in 4 of 5 tries"]
    assert "the remedy did not help in 1 try" in shown["against"]
    assert rule["text"] in shop.read()

    shop.publish(sh("./deploy", episode="midway"))
    assert shop.call("rules.show", rule=rule["id"])["for"] == ["the remedy worked in 5 of 6 tries"]


def test_a_saved_store_keeps_its_suggestions_and_what_people_had_asked_for(target):
    shop = restored(target, saved.PATH.with_name("format-3.zip"))
    shop.publish(*conversation("did you update the README?", name="later"))
    waiting = [rule for rule in shop.rules() if rule["suggested"] and rule["count"] == 3]
    assert sorted("changeset" in rule["text"] for rule in waiting) == [False, True]


def test_the_latest_saved_store_is_in_this_releases_format():
    with zipfile.ZipFile(saved.PATH) as bundle:
        assert json.loads(bundle.read("manifest.json"))["redis_format"] == connection.FORMAT


def test_restore_loses_data_only_when_told_to_and_revives_no_token(target):
    before = target.root / "before.zip"
    revoked = target.call("tokens.create", scopes=["read"])
    target.call("backup", path=str(before))
    kept = target.call("tokens.create", scopes=["read"])
    target.call("tokens.revoke", id=revoked["token"])
    late = target.project("late")
    late.publish(missing_command("a"))

    with pytest.raises(InvalidRequest, match="--replace"):
        target.call("restore", path=str(before))
    assert len(late.records()) == 1
    target.call("restore", path=str(before), replace=True)
    assert late.records() == []
    assert [token["id"] for token in target.call("tokens")] == [kept["id"]]


def test_a_backup_taken_under_load_is_consistent(target):
    busy, stop = target.project("busy"), threading.Event()

    def flood():
        for batch in range(300):
            target.send([missing_command(f"{batch}-{n}") for n in range(10)], "busy")
            if stop.wait(0.005):
                return

    publisher = threading.Thread(target=flood)
    publisher.start()
    try:
        eventually(busy.rules)
        target.call("backup", path=str(target.root / "busy.zip"))
    finally:
        stop.set()
        publisher.join()
    busy.wait()
    target.call("restore", path=str(target.root / "busy.zip"), replace=True)
    busy.wait()
    [pattern] = busy.patterns()
    assert pattern["count"] == pattern["occurrences"] == len(busy.records()) >= 3


def altered(source, path, name, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))


def later(**formats):
    return lambda data: json.dumps(json.loads(data) | formats)


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("manifest.json", later(format=99), "upgrade thrice"),
        ("manifest.json", later(redis_format=99), "upgrade thrice"),
        ("manifest.json", lambda data: b"[]", "not a whole backup"),
        ("redis.msgpack", lambda data: data[:-3], "not a whole backup"),
        ("redis.msgpack", lambda data: b"\xff" * 20, "not a whole backup"),
        ("archive.db", lambda data: data[:63] + b"\x63" + data[64:], "upgrade thrice"),
        ("archive.db", lambda data: data[:9000], "cannot be restored"),
        (
            "archive.db",
            lambda data: data[:9000] + b"\xff" * (len(data) - 9000),
            "cannot be restored",
        ),
        (None, None, "not a whole backup"),
    ],
)
def test_a_bad_backup_is_refused_before_anything_changes(target, tmp_path, name, change, reason):
    path = tmp_path / "bad.zip"
    if name:
        altered(saved.PATH, path, name, change)
    else:
        path.write_bytes(saved.PATH.read_bytes()[:-100])
    before = target.call("projects")
    with pytest.raises(InvalidRequest, match=reason):
        target.call("restore", path=str(path), replace=True)
    assert target.call("projects") == before


def test_a_restore_takes_later_rules_and_wordings_out_of_the_file(target):
    shop = target.project("rolled-back")
    shop.publish(*runs("a", "b", "c"))
    [rule], before = shop.rules(), shop.read()
    target.call("backup", path=(path := str(target.root / "earlier.zip")))
    shop.call("rules.edit", rule=rule["id"], text="A later wording.")
    shop.call("rules.add", text="A later rule.")
    shop.wait()
    target.call("restore", path=path, replace=True)
    shop.wait()
    assert ([each["text"] for each in shop.rules()], shop.read()) == ([rule["text"]], before)


def test_another_model_is_noticed_and_a_later_archive_refused(tmp_path):
    model = shutil.copytree(fetch(DEFAULT_MODEL), tmp_path / "model")
    with Stack(tmp_path) as stack:
        shop = stack.project("shop")
        shop.publish(*runs("a", "b", "c"))
        known = knowledge(shop)

    def is_indexed_again():
        (stack.data / "stack.log").unlink()
        with Stack(tmp_path, THRICE_MODEL=str(model)):
            stack.wait()
            assert knowledge(shop) == known
        return "indexing again" in (stack.data / "stack.log").read_text()

    assert not is_indexed_again()
    with (model / "onnx/model_quantized.onnx").open("ab") as weights:
        weights.write(b"\x32\x01x")  # a description: other bytes, and still a model
    assert is_indexed_again()

    with closing(sqlite3.connect(stack.data / "archive.db")) as archive:
        archive.execute("PRAGMA user_version = 99")
    assert "upgrade thrice" in stack.run("rules", check=False).stderr
