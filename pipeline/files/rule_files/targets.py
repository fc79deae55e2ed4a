"""Which rule files a folder's agents read, and the format of each."""

import re
from pathlib import Path, PurePath

from thrice.pipeline.model.settings import Target
from thrice.producers.hooks.instructions import gemini_file_names

CURSOR_RULE = ".cursor/rules/thrice.mdc"


def default_targets(folder: Path) -> list[Target]:
    """The files that agents here already read, else AGENTS.md. No agent gets a rule twice."""
    paths = _existing(folder, "AGENTS.override.md", "AGENTS.md")
    for claude in _existing(folder, "CLAUDE.md", ".claude/CLAUDE.md"):
        if not _leads_to(folder, claude, "AGENTS.md"):
            paths.append(claude)
        elif "AGENTS.md" not in paths:
            paths.append("AGENTS.md")
    for gemini in _existing(folder, "GEMINI.md"):
        if "AGENTS.md" not in paths and _leads_to(folder, gemini, "AGENTS.md"):
            paths.append("AGENTS.md")
        named = gemini_file_names(folder)
        if not any(path in named or _leads_to(folder, gemini, path) for path in paths):
            paths.append(gemini)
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


def _leads_to(folder: Path, name: str, other: str) -> bool:
    """Whether one file is the other by a link, or imports it."""
    if (folder / name).resolve() == (folder / other).resolve():
        return True
    imports = rf"(?<![\w`])@(?:\.\.?/)?{re.escape(other)}\b"
    try:
        return bool(re.search(imports.encode(), (folder / name).read_bytes()))
    except OSError:
        return False
