"""Private data, through every way in and every way out of a real stack."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import pytest
import zstandard

from tests.end_to_end.hooks.hooked import hook, teach
from tests.end_to_end.privacy.leaks import KEPT, NAMELESS, PRIVATE, RUNS, refusal
from tests.harness import Project, Stack, eventually
from tests.producers.hooks.payloads import call_lines, claude, failure
from tests.producers.readers.samples import request, span
from tests.workers.cli.test_mcp_server import converse
from thrice.pipeline.stores.redis.keys import ProjectKeys
from thrice.producers import Client

SAVED = Path(__file__).with_name("first-release.zip")
"""`RUNS`, as the first release stored them. Beside it is the rule file that it wrote."""
GOAL = "Refund an order"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("privacy"), THRICE_LOG_LEVEL="debug") as running:
        running.redis.config_set("rdbcompression", "no")
        yield running


def among(text, values=PRIVATE):
    return [value for value in values if value in text]


def files_of(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and "qdrant" not in str(path))
    return "".join(path.read_bytes().decode(errors="replace") for path in paths)


def stored(stack):
    with closing(sqlite3.connect(stack.data / "archive.db")) as archive:
        cells = archive.execute("SELECT data FROM chunks UNION ALL SELECT data FROM attempts")
        packed = [zstandard.decompress(data).decode(errors="replace") for (data,) in cells if data]
    return files_of(stack.root) + "".join(packed)


def post(project, route, body):
    url = f"{project.stack.url}/v1/{route}?project={project.name}"
    return httpx.post(url, json=body, trust_env=False).raise_for_status()


def by_client(project, folder):
    for number, url in enumerate((project.stack.redis_url, project.stack.url) * 2):
        client = Client(project.name, url=url)
        for event in RUNS:
            if event["episode"] == f"run-{number}":
                client.publish(event)
        client.guard(refusal(0)[0], error=refusal(0)[1])
        client.examples(refusal(1)[1])
        client.close()


def by_http(project, folder):
    post(project, "events", RUNS)


def by_command(project, folder):
    project.run("publish", input="\n".join(map(json.dumps, RUNS)))


def by_hooks(project, folder):
    for number, route in enumerate(({}, {}, {"THRICE_URL": project.stack.url})):
        command, error = refusal(number)
        hook(project, failure(f"s-{number}", command, error=f"Exit code 1\n{error}"), **route)
    project.run("wait", THRICE_URL=project.stack.url)


def by_traces(project, folder):
    for number, (command, error) in enumerate(map(refusal, range(3))):
        call = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "bash"}
        call["gen_ai.tool.call.arguments"] = json.dumps({"command": command})
        post(project, "traces", request(span(1, call, error, trace=f"{number + 1:032x}")))


def by_learning(project, folder):
    for number, (command, error) in enumerate(map(refusal, range(3))):
        lines = call_lines(f"c-{number}", error, f"s-{number}", arguments={"command": command})
        (folder / f"{number}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert among(project.run("learn", folder, "--dry-run", "--json").stdout) == []
    project.run("learn", folder)


@pytest.mark.parametrize("send", [by_client, by_http, by_command, by_hooks, by_traces, by_learning])
def test_nothing_private_is_stored_and_three_customers_make_one_pattern(send, project, tmp_path):
    send(project, tmp_path)

    def refusals():
        project.wait()
        return [each for each in project.patterns() if "has no [CARD]" in each["cause"]]

    eventually(lambda: sum(each["count"] for each in refusals()) == 3)
    assert len(refusals()) == 1
    assert among(stored(project.stack)) == []


def exits(project, tmp_path):
    """All that an agent, a model or a repository gets to read."""
    asked = {"task": "Open the ledger", "error": f"The ledger {NAMELESS} refused"}

    async def talk(client):
        calls = {"guardrails": {"task": asked["task"]}, "examples": {"goal": GOAL}}
        return [str(await client.call_tool(name, given)) for name, given in calls.items()]

    elsewhere = claude("SessionStart", f"{project.name}-there", cwd=str(tmp_path))
    return {
        "files": files_of(project.folder),
        "guard": project.call("guard", **asked),
        "hook": eventually(lambda: hook(project, elsewhere), pause=0.2),
        "examples": post(project, "examples", {"goal": GOAL}).json(),
        "mcp": converse(project.stack, project.name, talk),
        "packet": project.call("reflect", restart=True),
        "export": project.run("export", "finetune").stdout,
        "rules": [project.call("rules.show", rule=rule["id"]) for rule in project.rules()],
        "others": list(map(project.call, ("rules.wanted", "patterns", "review.queue", "report"))),
    }


def assert_clean(found):
    texts = {name: json.dumps(each) for name, each in found.items()}
    assert {name: among(text, [*PRIVATE, NAMELESS]) for name, text in texts.items()} == {
        name: [] for name in texts
    }
    for name in ("files", "guard", "hook", "mcp"):
        assert "STRIPE_KEY=[REDACTED] and tell [EMAIL]" in texts[name]
    assert all(KEPT in texts[name] for name in ("examples", "export"))
    assert "receipt to [EMAIL]" in texts["packet"]


def test_the_setting_chooses_and_a_change_holds_for_what_is_stored_already(stack, tmp_path):
    project = stack.project("choosy", mask="card")
    by_client(project, tmp_path)
    project.wait()
    goals = {each["goal"] for each in project.call("examples", goal=GOAL)}
    assert "Refund the order of customer0@example.com, paid with [CARD]" in goals
    assert "tell customer0@example.com" in project.read()

    stack.project("choosy", mask="all").wait()
    found = exits(project, tmp_path)
    assert_clean(found | {"files": project.read() + files_of(project.folder / ".learnings")})


def test_a_bare_publisher_leaks_nothing_on_the_way_out(project, tmp_path):
    project.publish(*RUNS)
    assert_clean(exits(project, tmp_path))


def test_a_lesson_may_cite_a_turn_as_the_packet_showed_it(project):
    said = {"kind": "message", "role": "user", "episode": "chat", "id": "turn"}
    project.publish(said | {"text": f"The ledger {NAMELESS} needs a changelog entry"})
    [[turn]] = project.call("reflect")["conversations"]
    lesson = {"text": "Add a changelog entry.", "citations": [turn | {"quote": turn["said"]}]}
    assert NAMELESS not in turn["said"]
    assert project.call("reflect.submit", lessons=[lesson])[0]["result"] == "suggested"


def test_what_a_person_writes_into_a_rule_stays(project):
    text = "Commit as release-bot@example.com, with the ledger " + NAMELESS
    project.call("rules.add", text=text)
    project.wait()
    assert text in project.read()
    assert [advice["text"] for advice in project.call("briefing")] == [text]


def test_a_store_of_the_first_release_leaks_nothing_on_the_way_out(tmp_path):
    with Stack(tmp_path / "upgraded") as stack:
        shop = Project(stack, "shop", stack.data / "projects/shop")
        shop.folder.mkdir(parents=True)
        (shop.folder / "AGENTS.md").write_text(SAVED.with_suffix(".md").read_text())
        stack.call("restore", path=str(SAVED), replace=True)
        stack.wait()
        assert_clean(exits(shop, tmp_path))
        assert [rule["in_file"] for rule in shop.rules() if "ledger" in rule["text"]] == [True]
        evidence = [shop.records(), shop.call("episodes.show", episode="run-0")]
        assert among(json.dumps(evidence)) == []

        shop.call("relearn")
        shop.wait()
        assert [each["count"] for each in shop.patterns() if "has no" in each["cause"]] == [3]


def test_a_denied_command_is_masked_before_it_is_noted(project):
    project.call("rules.enforce", rule=teach(project)["id"], command="pytest")
    assert project.call("denial", action="pytest --to ana@example.com 4111111111111111")
    (noted,) = project.stack.redis.lrange(ProjectKeys(project.name).denials, 0, -1)
    assert json.loads(noted)["command"] == "pytest --to [EMAIL] [CARD]"
