import time

from markdown_it import MarkdownIt

from tests.harness import missing_command

CANDIDATES = "memory/skill-review/candidates.md"
DAY = 86400


def release(episode, success=True, goal="Cut a release", last="make dist"):
    steps = [
        {"kind": "step", "tool": "bash", "input": command, "output": "ok", "exit_code": 0}
        for command in ("make lint", f"bin/test tests/{episode}", last)
    ]
    events = [{"kind": "task", "goal": goal}, *steps, {"kind": "outcome", "success": success}]
    return [event | {"episode": episode} for event in events]


def test_a_review_covers_its_own_period(project):
    ages = {"today": 60, "monday": 3 * DAY, "last-week": 10 * DAY}
    project.publish(*(missing_command(name, time=time.time() - age) for name, age in ages.items()))
    weekly = project.run("report").stdout
    assert weekly.startswith(f"# Weekly review of `{project.name}`")
    assert "| ERROR records | 2 | 1 |" in weekly
    assert project.rules()[0]["text"] in weekly.partition("## New rules")[2]
    assert "not an experiment" in weekly
    daily = project.json("report", "--daily")
    assert (daily["activity"]["failures"], daily["earlier"]["failures"]) == ({"ERROR": 1}, {})


def test_old_history_is_reviewed_with_until(project):
    project.publish(missing_command("old", time="2024-03-01T23:30:00Z"))
    assert "--until" in project.call("report")["markdown"]
    assert project.json("report", "--daily", "--until", "2024-03-01")["activity"]["episodes"] == 1
    assert project.run("report", "--until", "March", check=False).returncode == 2


def test_only_successful_episodes_make_skill_candidates(project):
    project.publish(*release("a"), *release("b"), *release("c", False), *release("d", None))
    assert project.json("report", "--dry-run")["candidates"] == []
    assert not (project.folder / CANDIDATES).parent.exists()
    project.publish(*release("e"))
    project.run("report")
    assert "1. `make lint`\n2. `bin/test <path>`\n3. `make dist`\n" in project.read(CANDIDATES)
    assert "In 3 of 3 episodes" in project.read(CANDIDATES)


def test_agents_text_stays_text(project):
    text = "a | b \\| `c` <img src=x> ![i](x.png) [l](x) \x1b[2J\n# Heading\n<!-- x -->"
    for name in "abc":
        project.publish(
            {"kind": "failure", "type": "ERROR", "cause": text, "lesson": text, "episode": name},
            {"kind": "failure", "type": "CORRECTION", "cause": "Style", "lesson": text[:40]},
            *release(name, goal=text[:40], last="make '<b>' x`y`"),
        )
    report = project.call("report")
    for page in (report["markdown"], report["candidates_markdown"]):
        assert "img src" in page and "\x1b" not in page
        html = MarkdownIt("commonmark").enable("table").render(page)
        assert html.count("<h1>") == 1
        assert not any(tag in html for tag in ("<img", "<a ", "<b>", "<!--"))
    for table in report["markdown"].split("\n\n"):
        if table.startswith("|"):
            assert len({row.replace("\\|", "").count("|") for row in table.splitlines()}) == 1
