"""A repository that passes Prettier's check still does once thrice has worked in it."""

import subprocess

from tests import prettier
from tests.harness import missing_command


def test_only_a_folder_that_thrice_made_is_hidden_from_prettier(project):
    (project.folder / ".learnings").mkdir(exist_ok=True)
    (project.folder / ".learnings/.gitignore").unlink(missing_ok=True)
    (project.folder / ".learnings/.prettierrc").unlink(missing_ok=True)
    project.publish(*(missing_command(f"run-{n}") for n in range(3)))
    assert "requirePragma: true" in project.read("memory/failures/.prettierrc")
    assert project.read(".learnings/promoted.json")
    assert not project.read(".learnings/.prettierrc")


@prettier.needed
def test_every_file_that_thrice_writes_passes(stack, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for name in ("AGENTS.md", "CLAUDE.md"):
        (tmp_path / name).write_text("# Shop\n\n- Be brief.\n")
    project = stack.project("formatted", tmp_path)
    for agent in ("claude-code", "cursor", "codex", "other"):
        project.run("init", "--shared", "--agent", agent)
    report = {"kind": "failure", "type": "ERROR", "cause": "no __tests__ at *all*, " * 9}
    project.publish(*(missing_command(f"run-{n}") for n in range(3)), *[report] * 3)
    project.run("report", "--weekly")

    made = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*")}
    assert {".mcp.json", ".learnings/promoted.json", "memory/skill-review/candidates.md"} <= made
    assert "__tests__" in project.read("CLAUDE.md")
    for style in prettier.STYLES[:2]:
        assert prettier.would_change(tmp_path, style) == []
