import json

from redis import Redis

from tests.harness import Stack
from tests.producers.servers import BareRedis, ScriptedService
from thrice.pipeline.stores.redis import keys
from thrice.producers.environment.project import SAMPLE_PROJECT
from thrice.workers.jobs import STAGES


def doctor(where, *words, **options):
    done = where.run("doctor", "--json", *words, check=False, **options)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1)
    return report


def test_a_healthy_stack_passes_every_stage_and_the_project_gains_nothing(project):
    report = doctor(project)
    passed = {check["name"] for check in report["checks"] if check["state"] == "ok"}
    assert report["ok"]
    assert passed >= {"publish", "drain", *STAGES, "rule", "guard", "project"}
    assert (project.records(), project.read()) == ([], "")
    with Redis.from_url(project.stack.redis_url) as redis:
        assert not redis.sismember(keys.PROJECTS, SAMPLE_PROJECT)
        assert redis.keys(f"*{SAMPLE_PROJECT}*") == []
    assert list(project.stack.data.rglob(SAMPLE_PROJECT)) == []
    assert doctor(project)["ok"]


def test_an_agent_that_does_not_read_the_rule_file_is_named(stack, tmp_path):
    project = stack.project("below-claude-md", tmp_path / "below-claude-md")
    (project.folder / "AGENTS.md").write_text("# Shop\n")
    (project.folder / ".claude").mkdir()
    above = project.folder.parent / "CLAUDE.md"

    def notes():
        checks = doctor(project)["checks"]
        return [c["detail"] for c in checks if (c["name"], c["state"]) == ("claude-code", "note")]

    project.run("init")
    assert notes() == []
    above.write_text("Be brief.\n")
    (note,) = notes()
    assert str(above) in note
    assert "the hook gives it the rules" in note


def test_a_hook_whose_program_has_gone_is_named(project):
    hooks = {"hooks": {"stop": [{"command": "/gone/thrice hook cursor"}]}}
    (project.folder / ".cursor").mkdir()
    (project.folder / ".cursor/hooks.json").write_text(json.dumps(hooks))
    report = doctor(project)
    assert report["stopped_at"] == "cursor"
    assert "thrice init" in report["checks"][0]["remedy"]


def test_a_token_for_one_project_is_enough(project):
    token = project.json("tokens", "create")["token"]
    report = doctor(project, THRICE_URL=project.stack.url, THRICE_TOKEN=token)
    assert report["ok"]
    assert report["checks"][-1]["name"] == "guard"
    assert project.records() == []


def test_it_names_the_role_that_is_missing(tmp_path):
    with BareRedis() as server:
        stack = Stack(tmp_path, THRICE_REDIS_URL=server.url)
        assert doctor(stack)["stopped_at"] == "stack"
        server.start()
        report = doctor(stack, "--timeout", "0.1")
        assert report["stopped_at"] == "drain"
        assert "thrice worker" in report["checks"][-1]["remedy"]


def test_a_refused_token_is_named(tmp_path):
    with ScriptedService() as service:
        service.script = [(401, {}, b'{"error": "the token is not known"}')]
        last = doctor(Stack(tmp_path, THRICE_URL=service.url))["checks"][-1]
    assert "token is not known" in last["detail"]
    assert "THRICE_TOKEN" in last["remedy"]


def test_a_smoke_test_that_fails_leaves_no_project_either(project):
    project.stack.call("attach", project=SAMPLE_PROJECT, choices={"values": {"review": True}})
    assert doctor(project)["stopped_at"] == "rule"
    assert not project.stack.redis.sismember(keys.PROJECTS, SAMPLE_PROJECT)


def test_settings_that_gemini_cannot_read_are_named_by_init_and_doctor(project):
    (settings := project.folder / ".gemini/settings.json").parent.mkdir()
    settings.write_text(text := '{\n  // mine\n  "ui": {"theme": "dark",}\n}\n')
    done = project.run("init", check=False)
    assert done.returncode == 1
    assert "trailing comma: line 3" in done.stdout + done.stderr
    assert settings.read_text() == text
    assert "trailing comma: line 3" in doctor(project)["checks"][0]["detail"]
