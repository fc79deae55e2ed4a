"""Where an agent works and what it has written, which tells its own code from the project's."""

import posixpath
import re

from msgspec import Struct

from thrice.pipeline.parsing.calls import INLINE, Call, FileWrite
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.shell import Command, basename, unquoted

_NAMES = 16
_EDITED = 40
_TEXTS = 2
_TEXT_LENGTH = 2500
_TOP_FRAME = re.compile(r", line (\d{1,6}), in <module>")
_WORKTREE = re.compile(r"^(?:\.\w{1,20}/)?\.?worktrees/[^/]++/?")


class Workspace(Struct, omit_defaults=True):
    root: str = ""
    """The folder in which the episode began, which is taken for the repository's root."""
    folder: str = ""
    """Where the shell is, from the root."""
    changed: list[str] = []
    """The files that it wrote or edited, most recent last."""
    names: list[str] = []
    """The files that it wrote whole."""
    texts: dict[str, str] = {}
    """The start of the last few files in `names`."""

    def note(self, write: FileWrite) -> None:
        for name in write.names or (write.name,):
            if name != INLINE and name not in self.changed:
                self.changed = [*self.changed[1 - _EDITED :], name[:80]]
        if not write.whole:
            return
        if write.name not in self.names:
            self.names = [*self.names[1 - _NAMES :], write.name[:80]]
        self.texts.pop(write.name, None)
        self.texts[write.name[:80]] = write.text[:_TEXT_LENGTH]
        if len(self.texts) > _TEXTS:
            del self.texts[next(iter(self.texts))]

    def enter(self, cwd: str) -> None:
        """Set the current folder from a step's `cwd`."""
        if cwd == self.root:
            self.folder = ""
            return
        cwd = cwd.replace("\\", "/").rstrip("/")[:400]
        if not self.root or self.root.startswith(cwd + "/"):
            self.root = cwd
        self.folder = self.relative(cwd)

    def relative(self, path: str, folder: str | None = None) -> str:
        """The path relative to the root; empty for the root itself, absolute if outside it."""
        path = unquoted(path).replace("\\", "/")[:400]
        if not path.startswith(("/", "~")) and path[1:2] != ":":
            path = posixpath.join(self.folder if folder is None else folder, path)
        elif self.root and f"{path}/".startswith(self.root + "/"):
            path = path[len(self.root) + 1 :]
        path = _WORKTREE.sub("", posixpath.normpath(path))
        return "" if path == "." else path

    def folder_of(self, call: Call, command: Command | None = None) -> str:
        """Where a command of the call runs; with none, where the call leaves the shell."""
        folder = self.folder
        if isinstance(workdir := call.options.get("workdir"), str):
            folder = self.relative(workdir)
        for each in call.commands:
            if each is command:
                if each.words[1:2] == ("-C",) and len(each.words) > 2:
                    return self.relative(each.words[2], folder)
                break
            if each.program == "cd" and each.operands:
                folder = self._after_cd(folder, unquoted(each.operands[0]))
        return folder

    def _after_cd(self, folder: str, target: str) -> str:
        if "--show-toplevel" in target:
            return ""
        if target.startswith("/") and not self.root:
            # The root is unknown. An absolute `cd` out of a subfolder is taken to lead to the root.
            return "" if folder and not target.endswith(folder) else target
        # Some shells start afresh for each call, so the same `cd` comes again and again.
        return folder if folder == target.rstrip("/") else self.relative(target, folder)

    def guess_root(self, text: str, project: str) -> None:
        """Guess the root from an absolute path that has a folder with the project's name."""
        if f"/{project}" not in text:
            return
        end = f"{text}/".replace(" ", "/").find(f"/{project}/")
        path = text[: end + len(project) + 1].rpartition(" ")[2].lstrip("'\"")
        if end >= 0 and path.startswith("/"):
            self.root = path[:400]

    def own_script(self, call: Call) -> str:
        """The name of the agent's own code, if the call runs some."""
        if call.kind == "code":
            return INLINE
        return next(filter(None, map(self.own_code, reversed(call.commands))), "")

    def own_code(self, command: Command) -> str:
        if command.role != "run":
            return ""
        if command.body:
            return INLINE
        program = job_of(command).head[0]
        script = command.script or basename(program)
        is_own = script in self.names or (program.startswith("/tmp/") and "." in script)
        return script if is_own else ""

    def reached(self, script: str, output: str) -> tuple[str, str]:
        """What `script` held when it failed, and the line at which it stopped."""
        text = self.texts.get(script, "")
        frame = _TOP_FRAME.match(output.partition(script + '"')[2][:40])
        lines = text.split("\n")
        stop = int(frame[1]) if frame else 0
        line = lines[stop - 1].strip() if 0 < stop <= len(lines) else ""
        return text, line[:200]
