"""The manual's examples run, its links lead somewhere, and its reference leaves nothing out."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.harness import THRICE, Stack
from tests.producers.models import ModelServer
from thrice.pipeline.settings_merge import FOLDER_CHOICES, PROJECT_CHOICES
from thrice.producers import __all__ as public_names
from thrice.workers.cli.commands import COMMANDS
from thrice.workers.cli.dispatch import parser_for
from thrice.workers.config import given_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# A block that holds one of these needs what a test cannot have, or is run by another test.
NOT_RUN = (
    "make ",
    "docker ",
    "jq ",
    "thrice.example.com",
    "tokens revoke ID",
    "thrice forget",
    "thrice restore",
    "THRICE_QDRANT_URL",
    "agent.invoke",
    "from pydantic_ai",
    "from claude_agent_sdk",
    "agents.add_trace_processor",
)


def blocks(page, *languages):
    tokens = MarkdownIt().parse(page.read_text())
    return [(t.info, t.content) for t in tokens if t.type == "fence" and t.info in languages]


def runnable(page):
    found = blocks(page, "sh", "python", "json")
    return [block for block in found if not any(sign in block[1] for sign in NOT_RUN)]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if runnable(page)], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path):
    """In order, in a repository where Claude Code has been used."""
    folder = tmp_path / "shop"
    for name in (".git/info", ".claude"):
        (folder / name).mkdir(parents=True)
    (folder / "runs").mkdir()
    (folder / "runs/one.jsonl").write_text('{"kind": "task", "goal": "Add a coupon field"}')
    with Stack(tmp_path) as stack, ModelServer(lambda *_: "dial 42") as model:
        env = stack.env | {
            "PATH": os.path.dirname(THRICE) + os.pathsep + stack.env["PATH"],
            "TMPDIR": str(tmp_path),
            "THRICE_LLM_MODEL": "scripted",
            "THRICE_LLM_URL": f"{model.url}/v1",
        }
        said = ""
        examples = runnable(page)
        if page.name == "walkthrough.md":  # its blocks are pasted into one shell
            examples = [("sh", "".join(text for _, text in examples))]
        for language, text in examples:
            command = {
                "sh": ["bash", "-ec", text],
                "python": [sys.executable, "-c", text],
                "json": [THRICE, "seed"],
            }[language]
            given = text if language == "json" else ""
            done = subprocess.run(
                command, input=given, cwd=folder, env=env, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{text}\n{done.stderr}"
            said += done.stdout
    if page.name == "README.md":
        assert "`pytest` is not available here" in said
    if page.name == "walkthrough.md":
        (rule,) = re.findall(r"^> (.+)", page.read_text(), re.M)
        assert said.count(rule) == 2
        assert "below_threshold" in said and "Fix the cart total" in said


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_even_examples_that_cannot_run_are_well_formed(page, tmp_path):
    for language, text in blocks(page, "sh", "python", "toml"):
        if language == "python":
            compile(text, page.name, "exec")
        elif language == "toml":
            (tmp_path / "thrice.toml").write_text(text)
            assert given_settings(tmp_path).values
        else:
            for line in re.findall(r"^thrice ([^<>&\n]*)", text, re.M):
                name, *words = shlex.split(line, comments=True)
                assert parser_for(name)[0].parse_args(words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_reference_names_every_command_setting_and_public_name():
    files = [
        path
        for name in ("producers", "pipeline", "workers")
        for path in (ROOT / name).rglob("*.py")
    ]
    variables = {
        name for path in files for name in re.findall(r"THRICE_\w*[A-Z]\b", path.read_text())
    }
    commands = [name for group in COMMANDS.values() for name in group]
    wanted = {*variables, *commands, *FOLDER_CHOICES, *PROJECT_CHOICES, *public_names}
    named = set(re.findall(r"`\[?([\w-]+)", (ROOT / "docs/reference.md").read_text()))
    assert wanted - named == set()
