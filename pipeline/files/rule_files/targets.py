"""Which rule files a folder's agents read, and the format of each."""

import re
from pathlib import Path, PurePath

from thrice.pipeline.model.settings import Target

CURSOR_RULE = ".cursor/rules/thrice.mdc"
_IMPORTS_AGENTS = re.compile(rb"(?<![\w`])@(?:\.\.?/)?AGENTS\.md\b")


def default_targets(folder: Path) -> list[Target]:
    """The files that agents here already read, else AGENTS.md. No agent gets a rule twice."""
    paths = _existing(folder, "AGENTS.override.md", "AGENTS.md")
    for claude in _existing(folder, "CLAUDE.md", ".claude/CLAUDE.md"):
        if not _leads_to_agents(folder, folder / claude):
            paths.append(claude)
        elif "AGENTS.md" not in paths:
            paths.append("AGENTS.md")
    # Cursor reads AGENTS.md as well as its own files.
    if "AGENTS.md" not in paths:
        uses_rules = (folder / CURSOR_RULE).parent.is_dir()
        paths += [CURSOR_RULE] if uses_rules else _existing(folder, ".cursorrules")
    return [Target(path, format_for(path)) for path in paths or ["AGENTS.md"]]


def format_for(path: str) -> str:
    name = PurePath(path).name.lower()
    if name == ".cursorrules" or name.endswith(".mdc"):
        return "cursorrules"
    if name.startswith(("claude.", "gemini.", "copilot-instructions.")):
        return "claude-md"
    return "agents-md"


def _existing(folder: Path, *names: str) -> list[str]:
    """The first of the names that is a file, as a list."""
    return [name for name in names if (folder / name).is_file()][:1]


def _leads_to_agents(folder: Path, claude: Path) -> bool:
    if claude.resolve() == (folder / "AGENTS.md").resolve():
        return True
    try:
        return bool(_IMPORTS_AGENTS.search(claude.read_bytes()))
    except OSError:
        return False
