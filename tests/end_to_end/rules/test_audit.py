"""Stale lines, open problems and a rule's evidence, as the commands show them."""

import pytest

from tests.end_to_end.rules.failures import snapshot
from tests.pipeline.learner import sh
from tests.producers.readers.samples import save

OWN = """\
# Shop

Run `npm test` before a commit.
Tax is in `src/billing/tax.py`.
Install with `sudo make install`.
Never run `npm test` on the server.
"""
STALE = [
    sh("npm test", 'npm error Missing script: "test"', 1),
    sh("npm run test:unit"),
    sh("cat src/billing/tax.py", "cat: src/billing/tax.py: No such file or directory", 1),
    sh("cat src/payments/tax.py", "RATE = 19"),
    sh("sudo make install", "bash: sudo: command not found", 127),
    sh("make install"),
]
STUCK = sh("./frob", "the lever is stuck", 3)


def runs(name, times, *steps):
    return [step | {"episode": f"{name}-{n}"} for n in range(times) for step in steps]


def open_problem():
    works = runs("works", 3, sh("./frob", time=1e9))
    return works + runs("stuck", 3, STUCK | {"time": 1e9 + 60})


def test_audit_shows_the_teams_stale_lines_and_changes_nothing(project):
    (project.folder / "AGENTS.md").write_text(OWN)
    assert "no failures to go by" in project.run("audit").stderr
    project.publish(*runs("stale", 3, *STALE))
    project.call("rules.add", text="Before a release, run `npm test`.")
    project.wait()
    assert "Before a release" in project.read()
    before = snapshot(project.folder)

    found = sorted(project.json("audit"), key=lambda each: each["line"])
    assert all("3 runs" in each.pop("why") and each.pop("quotes") for each in found)
    mended = {
        3: "Run `npm run test:unit` before a commit.",
        4: "Tax is in `src/payments/tax.py`.",
        5: "Install with `make install`.",
    }
    lines = OWN.splitlines()
    assert found == [
        {"file": "AGENTS.md", "line": n, "text": lines[n - 1], "count": 3, "replacement": right}
        for n, right in mended.items()
    ]
    shown = project.run("audit")
    assert "AGENTS.md:3: " in shown.stdout
    assert f"  - {lines[2]}\n  + {mended[3]}\n" in shown.stdout
    assert "contradict 3 lines" in shown.stderr
    assert snapshot(project.folder) == before

    (project.folder / "src/billing").mkdir(parents=True)
    (project.folder / "src/billing/tax.py").touch()
    assert sorted(each["line"] for each in project.json("audit")) == [3, 5]


def test_audit_names_a_file_that_it_cannot_read(project):
    done = project.run("audit", "absent.md", check=False)
    assert done.returncode == 1
    assert "absent.md cannot be read" in done.stderr


@pytest.mark.parametrize("options", [(), ("--dry-run",)])
def test_learn_mentions_stale_lines_and_open_problems(project, tmp_path, options):
    (project.folder / "AGENTS.md").write_text(OWN)
    events = save(tmp_path / "runs.jsonl", runs("stale", 3, *STALE[:2]) + open_problem())
    shown = project.run("learn", events, *options).stdout
    sections = {part.split()[0]: part for part in shown.split("\n\n")}
    assert "the lever is stuck" in sections["Open"]
    assert "thrice audit" in sections["Lines"]
    assert "AGENTS.md:3: Run `npm test` before a commit." in sections["Lines"]
    counted = project.json("learn", events, *options)
    assert (counted["stale_lines"], counted["open_problems"]) == (1, 1)


def test_an_open_problem_is_listed_for_people_and_reaches_no_agent(project):
    project.publish(*open_problem(), *runs("stale", 3, *STALE[:2]))
    (problem,) = (each for each in project.json("patterns") if each["reason"] == "no_remedy")
    (row,) = (row for row in project.run("patterns").stdout.splitlines() if "lever" in row)
    assert "no_remedy" in row
    report = project.json("report", "--dry-run")
    assert [each["id"] for each in report["open_problems"]] == [problem["id"]]
    assert "lever is stuck" in report["markdown"].partition("Open problems")[2].partition("\n#")[0]

    assert "npm run test:unit" in project.read()
    assert "lever" not in project.read()
    assert len(project.rules()) == 1
    assert project.call("guard", action="./frob") == []


def test_a_rule_is_shown_with_the_evidence_for_and_against_it(project):
    tried = [STUCK, sh("make oil")]
    project.publish(*runs("helped", 5, *tried, sh("./frob")), *runs("not", 1, *tried, STUCK))
    (rule,) = project.rules()
    shown = project.run("rules", "show", rule["id"]).stdout.splitlines()
    assert "For      the remedy worked in 5 of 6 tries" in shown
    assert "Against  the remedy did not help in 1 try" in shown
