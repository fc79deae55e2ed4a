"""The agents that `init` knows: how to tell that one is used, and where its settings are."""

import os
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from thrice.pipeline.files.rule_files.targets import CURSOR_RULE, default_targets
from thrice.producers.environment.project import checkout
from thrice.producers.hooks.agent_settings import hook_settings
from thrice.producers.hooks.instructions import files_read, gemini_file_names
from thrice.workers.cli.install import openclaw
from thrice.workers.cli.install.entries import ConfigEntry, Passage, TomlServer
from thrice.workers.cli.install.json_entries import Hooks, JsonServer
from thrice.workers.cli.install.skill import skill

Scope = Literal["personal", "shared", "global"]

OTHER = "other"
"""Any agent that has no hooks but reads AGENTS.md and runs commands."""

_TRACES = {
    "claude-code": (".claude", "CLAUDE.md", "CLAUDE.local.md", ".mcp.json"),
    "cursor": (".cursor", ".cursorrules"),
    "codex": (".codex", "AGENTS.override.md"),
    "copilot": (".github/copilot-instructions.md", ".github/copilot", ".github/hooks"),
    "gemini": (".gemini", "GEMINI.md"),
    "openclaw": (".openclaw", "SOUL.md", "IDENTITY.md"),
}
_HOMES = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude"),
    "cursor": ("", ".cursor"),
    "codex": ("CODEX_HOME", ".codex"),
    "copilot": ("COPILOT_HOME", ".copilot"),
}
AGENTS = (*_TRACES, OTHER)
RULE_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", CURSOR_RULE)
COPILOT_HOOKS = "hooks/thrice.json"

# Codex starts an MCP server with only the variables that it is told to pass on.
_PASSED_ON = [
    *(f"THRICE_{name}" for name in ("HOME", "URL", "TOKEN", "REDIS_URL", "PROJECT", "EPISODE")),
    *("THRICE_USER_ROLE", "XDG_DATA_HOME", "XDG_CACHE_HOME"),
]


def home_of(agent: str) -> Path:
    if agent == "openclaw":
        return openclaw.state_folder()
    if agent == "gemini":
        return Path(os.environ.get("GEMINI_CLI_HOME") or "~").expanduser() / ".gemini"
    variable, default = _HOMES[agent]
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def installed() -> list[str]:
    """The agents that this person has used anywhere."""
    found = [agent for agent in _TRACES if home_of(agent).is_dir()]
    return found + ["openclaw"] * ("openclaw" not in found and openclaw.config_path().is_file())


def used_in(folder: Path) -> list[str]:
    """The agents with files in the folder; else the installed coding agents; else `OTHER`."""
    found = [a for a, traces in _TRACES.items() if any((folder / t).exists() for t in traces)]
    own = [agent for agent in installed() if agent != "openclaw"]
    # Codex often leaves no trace but AGENTS.md.
    only_agents_md = found and not {"codex", "openclaw"} & set(found)
    if only_agents_md and "codex" in own and (folder / "AGENTS.md").exists():
        found.append("codex")
    return found or own or [OTHER]


def missing_rule_files(folder: Path, agents: list[str]) -> list[str]:
    """The files to create, so that each of the agents reads one that gets the rules."""
    names = [missing_rule_file(folder, [agent for agent in agents if agent != "gemini"])]
    if "gemini" in agents and not reads_any("gemini", folder, _rule_files(folder)):
        read = gemini_file_names(folder)  # it reads AGENTS.md only if its settings say so
        names.append(next((name for name in RULE_FILES if name in read), None))
    return [name for name in dict.fromkeys(names) if name and not (folder / name).exists()]


def reads_any(agent: str, folder: Path, names: list[str]) -> bool:
    read = {os.path.realpath(path) for path in files_read(agent, folder)}
    return any(os.path.realpath(folder / name) in read for name in names)


def _rule_files(folder: Path) -> list[str]:
    return [target.path for target in default_targets(folder) if (folder / target.path).exists()]


def missing_rule_file(folder: Path, agents: list[str]) -> str | None:
    """The one file to create for agents that can read AGENTS.md, if any of them has none."""
    paths = _rule_files(folder)
    has_own = {
        "claude-code": any(path.endswith("CLAUDE.md") for path in paths),
        "cursor": any(path.startswith(".cursor") for path in paths),
        "copilot": reads_any("copilot", folder, paths),
    }
    lacking = [agent for agent in agents if not has_own.get(agent)]
    # All of them read AGENTS.md, which a new CLAUDE.md would hide from Claude Code.
    if not lacking or any(path.startswith("AGENTS.") for path in paths):
        return None
    if lacking == ["claude-code"] and not (folder / "CLAUDE.md").exists():
        return "CLAUDE.md"
    return CURSOR_RULE if lacking == ["cursor"] else "AGENTS.md"


@dataclass(frozen=True)
class Setup:
    folder: Path
    scope: Scope
    program: tuple[str, ...]
    """The words that run thrice."""
    options: tuple[str, ...] = ()

    def entries(self, agent: str) -> list[ConfigEntry]:
        everywhere = self.scope == "global"
        if agent == OTHER:
            return [] if everywhere else [self._instructions(self.folder)]
        if agent == "openclaw":
            return self._openclaw() if everywhere else [self._instructions(self.folder)]
        own = ".github" if agent == "copilot" else _TRACES[agent][0]
        place = home_of(agent) if everywhere else self.folder / own
        review = skill(place, shlex.join([*self.program, "reflect", *self.options]))
        if agent == "claude-code":
            name = "settings.local.json" if self.scope == "personal" else "settings.json"
            return [self._hooks(agent, place / name), self._claude_server(), review]
        if agent == "cursor":
            server = self._server()
            if everywhere:  # Cursor starts a global server in the home folder
                server["args"] += ["--folder", "${workspaceFolder}"]
            mcp = JsonServer(place / "mcp.json", ("mcpServers",), server)
            return [self._hooks(agent, place / "hooks.json"), mcp, review]
        if agent == "codex":
            toml = TomlServer(place / "config.toml", self._server(env_vars=_PASSED_ON))
            return [self._hooks(agent, place / "hooks.json"), toml, review]
        if agent == "copilot":
            path = place / ("mcp-config.json" if everywhere else "mcp.json")
            mcp = JsonServer(path, ("mcpServers",), self._server(type="stdio", tools=["*"]))
            return [self._hooks(agent, place / COPILOT_HOOKS), mcp, review]
        path = place / "settings.json"
        mcp = JsonServer(path, ("mcpServers",), self._server(), trailing_commas=False)
        return [replace(self._hooks(agent, path), trailing_commas=False), mcp, review]

    def _openclaw(self) -> list[ConfigEntry]:
        server, workspace = self._server(), openclaw.workspace()
        server["args"] += ["--folder", str(workspace)]
        mcp = JsonServer(openclaw.config_path(), ("mcp", "servers"), server, json5=True)
        # A new AGENTS.md would stop OpenClaw from writing its own at the first start.
        started = (workspace / "AGENTS.md").exists()
        return [mcp, self._instructions(workspace)] if started else [mcp]

    def _hooks(self, agent: str, path: Path) -> Hooks:
        command = shlex.join([*self.program, "hook", agent, *self.options])
        return Hooks(path, hook_settings(agent, command))

    def _server(self, **more: object) -> dict[str, Any]:
        return {
            "command": self.program[0],
            "args": [*self.program[1:], "mcp", *self.options],
            **more,
        }

    def _claude_server(self) -> JsonServer:
        server = {"type": "stdio"} | self._server()
        if self.scope == "shared":
            return JsonServer(self.folder / ".mcp.json", ("mcpServers",), server)
        state = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
        keys = ("projects", str(checkout(self.folder))) if self.scope == "personal" else ()
        return JsonServer(state, (*keys, "mcpServers"), server)

    def _instructions(self, folder: Path) -> Passage:
        program = ("thrice",) if shutil.which("thrice") else self.program
        guard, publish = (shlex.join([*program, c, *self.options]) for c in ("guard", "publish"))
        lines = (
            "<!-- thrice:how-to -->",
            "",
            "<!-- prettier-ignore -->",
            f'Before a task, run `{guard} "THE TASK"` for what earlier runs learned.',
            f'When a command fails, run `{guard} --error "THE ERROR"` for a fix.',
            "After an error or a correction, report it. The third report becomes a rule:",
            "",
            "```sh",
            f"{publish} <<'JSON'",
            '{"kind": "failure", "type": "ERROR", "cause": "what failed", "lesson": "what works"}',
            "JSON",
            "```",
            "",
            "The types are ERROR, CORRECTION, RETRY_EXCEEDED and MISUNDERSTAND.",
            "",
            "<!-- thrice:how-to-end -->",
        )
        return Passage(folder / "AGENTS.md", lines, "how to ask for guardrails and report failures")
