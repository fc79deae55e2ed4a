"""When Redis, the archive or Qdrant has lost something, or is another stack's."""

import shutil
import signal

import pytest

from tests.end_to_end.fleet.servers import Roles
from tests.harness import Stack, eventually, missing_command
from tests.pipeline.requests.conversations import each_says
from tests.qdrant_http import QdrantHttp
from tests.workers.maintenance.work import runs
from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores.archive import Archive
from thrice.pipeline.stores.redis import keys
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.pipeline.stores.sync import pairing, refilling

EDITED = "Run the tests with `bin/test`."


@pytest.fixture
def roles(fleet):
    """With an edited rule, a rejected one, a suggestion and a pattern under the threshold."""
    roles = Roles(fleet)
    roles.publish(*runs("a", "b", "c"), *runs("d", "e", "f", command="nose", fix="nox"))
    roles.publish(*runs("g", "h", command="tox", fix="hatch test"))
    for rule in roles.call("rules"):
        if "pytest" in rule["text"]:
            roles.call("rules.edit", rule=rule["id"], text=EDITED)
        else:
            roles.call("rules.retire", rule=rule["id"])
    roles.publish(*each_says(*["and a changeset"] * 3))
    return roles


def decisions(roles):
    return sorted((rule["id"], rule["text"], rule["status"]) for rule in roles.call("rules"))


def assert_mismatch(roles, words):
    eventually(lambda: roles.metrics()["thrice_mismatch"] == 1, pause=0.1)
    roles.await_roles()
    status = roles.operator.run("status", check=False)
    assert (status.returncode, words in status.stdout) == (1, True), status.stdout
    for command in (["backup", "b.zip"], ["forget", "--episode", "a"], ["records"]):
        refused = roles.operator.run(*command, check=False)
        assert (refused.returncode, words in refused.stderr) == (1, True), refused.stderr


def assert_mended(roles, before):
    assert roles.operator.json("status")["mismatch"] is None
    assert set(before) <= set(decisions(roles))
    assert [advice["text"] for advice in roles.call("guard", action="pytest tests")] == [EDITED]


def test_a_flushed_redis_is_filled_again_and_loses_nothing_that_came_meanwhile(roles):
    before = decisions(roles)
    token = roles.operator.json("tokens", "create")
    roles.operator.run("curate", "--populations", 2)
    roles.wait()
    eventually(lambda: b"publish" in (roles.keeper.machine.data / "archive.db-wal").read_bytes())
    roles.redis.flushall()
    roles.send(missing_command("new"), missing_command("new", "tox"), *runs("a"))
    assert_mismatch(roles, "Redis has lost its data")
    assert roles.metrics(Authorization=f"Bearer {token['token']}") == {"thrice_mismatch": 1}

    done = roles.operator.json("repair")
    assert (done["repaired"], done["projects"], done["rules"]) == ("redis", ["shop"], 3)
    assert_mended(roles, before)
    assert roles.counts() == [3, 3, 3, 4]
    assert sum(rule["status"] == "active" for rule in roles.call("rules")) == 2
    assert [each["id"] for each in roles.operator.json("tokens", "list")] == [token["id"]]
    assert len(roles.call("curation")["databases"]) == 2

    roles.publish(*runs("b"))
    assert roles.call("totals")["records"] == 10
    assert roles.operator.json("repair")["repaired"] is None


def replica(redis):
    """Call what it returns to put Redis back to now."""
    lasting = [key for key in redis.scan_iter("thrice:*") if redis.ttl(key) == -1]
    earlier = {key: dump for key in lasting if (dump := redis.dump(key))}

    def fail_over():
        with redis.pipeline() as writes:
            writes.delete(*redis.keys("thrice:project:*"), keys.REVOKED)
            for key, dump in earlier.items():
                writes.restore(key, 0, dump, replace=True)
            writes.execute()

    return fail_over


def test_a_replica_that_lagged_gets_the_later_counts_and_decisions(roles):
    [ignored] = [each["pattern"] for each in roles.call("rules") if each["text"] == EDITED]
    roles.operator.run("patterns", "ignore", ignored)
    roles.wait()
    fail_over = replica(roles.redis)
    roles.operator.run("patterns", "ignore", ignored, "--undo")
    roles.publish(*runs("i", "j"))
    added = roles.call("rules.add", text="Keep migrations reversible.")
    roles.call("rules.pin", rule=added["id"])
    roles.wait()
    before, counts = decisions(roles), roles.counts()
    fail_over()
    assert_mismatch(roles, "Redis has lost writes")
    roles.operator.run("repair")
    assert_mended(roles, before)
    assert roles.counts() == counts


def test_a_token_that_either_store_knows_as_revoked_stays_so(roles):
    archive = Archive(roles.keeper.machine.data / "archive.db")
    early, late, kept = (roles.operator.json("tokens", "create")["id"] for _ in range(3))
    eventually(lambda: len(archive.copies.get("", "tokens")) == 3)
    fail_over = replica(roles.redis)
    roles.operator.run("tokens", "revoke", early)
    eventually(lambda: archive.copies.get("", "revoked"))
    fail_over()
    eventually(lambda: pairing.reported_mismatch(roles.redis))
    roles.operator.run("tokens", "revoke", late)
    roles.operator.run("repair")
    assert [each["id"] for each in roles.operator.json("tokens", "list")] == [kept]


def test_a_rule_that_was_made_anew_keeps_the_decisions_of_both_sides(roles):
    roles.redis.flushall()
    eventually(lambda: "thrice repair" in roles.operator.run("rules", "--project", "shop").stderr)
    roles.send(*runs("x", "y", "z"))
    [remade] = eventually(lambda: roles.call("rules"))
    roles.call("rules.pin", rule=remade["id"])
    eventually(lambda: pairing.reported_mismatch(roles.redis) and roles.redis.exists(keys.KEEPER))
    roles.operator.run("repair")
    [rule] = [each for each in roles.call("rules") if each["id"] == remade["id"]]
    assert (rule["text"], rule["pinned"], rule["count"]) == (EDITED, True, 6)


def test_a_repair_that_was_cut_short_is_finished_and_its_counts_outlast_a_forget(roles):
    roles.publish(*runs("i"))
    roles.replace_keeper(on="empty disk")
    eventually(lambda: pairing.reported_mismatch(roles.redis))
    archive = Archive(roles.keeper.machine.data / "archive.db")
    pairing.adopt(roles.redis, archive)
    refilling.fill_archive(ProjectStore(roles.redis, "shop"), archive)
    assert roles.operator.json("repair")["repaired"] == "archive"

    roles.operator.run("forget", "--episode", "a")
    assert [each["count"] for each in roles.call("rules") if each["text"] == EDITED] == [3]


def test_the_embedded_stack_mends_what_a_power_cut_took(tmp_path):
    with Stack(tmp_path) as stack:
        shop = stack.project("shop")
        shop.publish(*runs("a", "b"))
        cut_power = replica(stack.redis)
        shop.publish(*runs("c"))
        cut_power()
        eventually(shop.rules)
        eventually(lambda: not stack.call("status")["mismatch"])
        assert [rule["count"] for rule in shop.rules()] == [3]


@pytest.mark.parametrize("has_backup", [True, False])
def test_a_lost_disk_never_costs_what_redis_has(roles, has_backup):
    backup = roles.operator.json("backup", roles.fleet.root / "all.zip")["path"]
    assert roles.metrics()["thrice_last_backup_timestamp_seconds"] > 0
    roles.call("rules.add", text="Keep migrations reversible.")
    roles.publish(*runs("i"))
    before, counts = decisions(roles), roles.counts()
    roles.replace_keeper(on="empty disk")
    assert_mismatch(roles, "archive is empty")
    assert "--replace" in roles.operator.run("restore", backup, check=False).stderr
    assert decisions(roles) == before

    done = roles.operator.json("repair", *["--backup", backup] * has_backup)
    assert f"{1 if has_backup else 6} records of project shop" in done["gone"][-1]
    assert len(roles.call("examples", goal="Fix the cart total", k=9)) == 8 * has_backup
    assert_mended(roles, [each for each in before if has_backup or each[2] != "held"])
    roles.publish(*runs("k"))
    assert roles.counts()[-1] == counts[-1] + 1


def test_an_older_copy_of_the_disk_is_noticed(roles):
    roles.keeper.terminate()
    roles.keeper.wait()
    (copy := roles.fleet.root / "copy/data").mkdir(parents=True)
    for file in roles.keeper.machine.data.glob("archive.db*"):
        shutil.copy(file, copy)
    roles.replace_keeper(on="keeper")
    roles.publish(*runs("i"))
    roles.replace_keeper(on="copy")
    assert_mismatch(roles, "an older copy")


def test_a_frozen_keeper_gets_its_place_back_from_one_with_an_empty_disk(roles):
    roles.keeper.send_signal(signal.SIGSTOP)
    other = roles.start("keeper")
    assert_mismatch(roles, "archive is empty")
    roles.send(*runs("i"))
    roles.keeper.send_signal(signal.SIGCONT)
    assert other.wait(60) == 1
    roles.wait()
    assert roles.call("totals")["records"] == 9
    assert roles.operator.json("status")["mismatch"] is None


def test_a_second_stack_leaves_the_first_ones_collections_alone(fleet):
    qdrant = fleet.enter_context(QdrantHttp())
    first = Roles(fleet, THRICE_QDRANT_URL=qdrant.url)
    first.publish(*runs("a", "b", "c"))
    with fleet.machine("stranger", THRICE_QDRANT_URL=qdrant.url) as second:
        second.send(runs("x"), "shop")
        stuck = eventually(lambda: second.call("wait", project="shop")["stuck"])
        assert "another stack" in stuck[0]["problem"]
        second.run("forget", "--project", "shop", "--everything", check=False)
        assert len(first.call("examples", goal="Fix the cart total")) == 3

        second.send(runs("y"), "shop")
        second.run("reindex", "--take-over")
        assert len(second.call("examples", project="shop", goal="Fix the cart total")) == 1

    def is_refused():
        try:
            first.call("examples", goal="Fix the cart total")
        except Unavailable:
            return True

    eventually(is_refused, pause=0.5)
