"""What `init` and `uninstall` would do to each file, and doing it."""

import difflib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from thrice.pipeline.files import disk
from thrice.producers.environment import paths
from thrice.producers.environment.project import checkout
from thrice.producers.events import clean_text
from thrice.workers.cli.install import openclaw, skill
from thrice.workers.cli.install.entries import ConfigEntry, Passage
from thrice.workers.cli.install.json_entries import Hooks, JsonServer, Keys
from thrice.workers.cli.install.known_agents import COPILOT_HOOKS

FORMAT = 1
MAX_BYTES = 16 * 2**20
_LEFTOVERS = ("", "{}", '{"version":1}')


@dataclass
class Change:
    path: Path
    before: bytes | None
    after: bytes | None
    """None for no file."""
    notes: list[str] = field(default_factory=list)

    @property
    def action(self) -> str:
        return "created" if self.before is None else "removed" if self.after is None else "changed"

    @property
    def diff(self) -> list[str]:
        """The changed lines, redacted because settings hold other programs' keys."""
        old, new = (disk.decode(data).splitlines() for data in (self.before, self.after))
        lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
        return [clean_text(line, 2000) for line in lines if not line.startswith("@@")]


class Plan:
    """Changes to files. A file that cannot be understood is left alone and named in `problems`."""

    def __init__(self) -> None:
        self.problems: dict[Path, str] = {}
        self._changes: dict[Path, Change] = {}
        self._receipt = Path(paths.home(), "init.json")
        self._created, self._empty = _read_receipt(self._receipt)

    @property
    def changes(self) -> list[Change]:
        return [change for change in self._changes.values() if change.before != change.after]

    def add(self, entries: Iterable[ConfigEntry]) -> None:
        for entry in entries:
            change = self._edit(entry.path, entry.added, f"+ {entry.summary}")
            if change and isinstance(entry, Hooks | JsonServer):
                self._empty[str(entry.path)] |= entry.empty_in(disk.decode(change.before))

    def create(self, rule_file: Path) -> None:
        """Plan an empty rule file. Because it exists, thrice will choose it for the rules."""
        if rule_file not in self._changes and not rule_file.is_symlink():
            self._changes[rule_file] = Change(rule_file, None, b"", ["+ the place for rules"])

    def remove(self, entries: Iterable[ConfigEntry]) -> None:
        for entry in entries:
            if not entry.path.exists():
                continue
            empty = self._empty[str(entry.path)]
            if isinstance(entry, Hooks | JsonServer):
                entry = replace(entry, keep=frozenset(empty))
            change = self._edit(entry.path, entry.removed, f"- {entry.summary}")
            if change and isinstance(entry, Hooks | JsonServer):
                empty -= entry.empty_in(disk.decode(change.after))
            self.discard_empty([entry.path])

    def discard_empty(self, files: Iterable[Path]) -> None:
        """Plan to delete those of the files that `init` made and that are now empty."""
        for path in files:
            change = self._edit(path, str, "") if str(path) in self._created else None
            if change and "".join(disk.decode(change.after).split()) in _LEFTOVERS:
                change.after = None

    def hide_from_git(self, folder: Path, shared: Iterable[Path] = ()) -> None:
        """List the settings that `init` made in `.git/info/exclude`, as they hold local paths."""
        info = checkout(folder) / ".git" / "info"
        if not info.parent.is_dir():
            return
        made = {Path(path) for path in self._created if Path(path).exists()}
        made |= {change.path for change in self.changes if change.before is None}
        made -= {*shared, *(change.path for change in self.changes if change.after is None)}
        own = [p for p in made if p.parent.parent == folder and p.suffix in (".json", ".toml")]
        own += made & {folder / ".github" / COPILOT_HOOKS}
        own += [p for p in made if p.name == skill.NAME and folder in p.parents[3:4]]
        names = sorted(f"/{path.relative_to(folder)}" for path in own)
        lines = (f"# thrice: personal settings in {folder}", *names, f"# thrice: end of {folder}")
        passage = Passage(info / "exclude", lines, "personal settings are kept out of git")
        (self.add if names else self.remove)([passage])

    def apply(self) -> None:
        for change in self.changes:
            try:
                self._carry_out(change)
            except OSError as error:
                self.problems[change.path] = error.strerror or str(error)
                change.after = change.before
        if self.changes:
            self._receipt.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            created = sorted(path for path in self._created if Path(path).exists())
            empty = {path: sorted(keys) for path, keys in self._empty.items() if keys}
            receipt = {"format": FORMAT, "created": created, "empty": empty}
            self._receipt.write_text(json.dumps(receipt))

    def _edit(self, path: Path, edit: Callable[[str], str], note: str) -> Change | None:
        try:
            if path not in self._changes:
                data = _read(path)
                self._changes[path] = Change(path, data, data)
            change = self._changes[path]
            text = disk.Text(change.after)
            if (edited := edit(text.content)) != text.content:
                change.after = text.encode(edited)
                change.notes.append(note)
        except (OSError, ValueError) as error:
            self.problems[path] = getattr(error, "strerror", None) or str(error)
            return None
        return change

    def _carry_out(self, change: Change) -> None:
        if change.after is None:
            change.path.unlink()
            for folder in change.path.parents:
                if str(folder) in self._created:
                    with suppress(OSError):  # the agent has put files of its own there
                        folder.rmdir()
            return
        real = disk.real(change.path)
        if change.before is None:
            self._created |= {str(path) for path in (real, *real.parents) if not path.exists()}
            real.parent.mkdir(parents=True, exist_ok=True)
            # Agents keep their keys in the settings that lie in the home folder.
            has_keys = real.name == ".claude.json" or change.path == openclaw.config_path()
            real.touch(0o600 if has_keys else 0o666)
        with disk.locked(real.parent):
            if not disk.replace_file(real, change.after, if_still=change.before or b""):
                raise OSError("another program changed it meanwhile; try again")


def _read(path: Path) -> bytes | None:
    if path.exists() and not path.is_file():
        raise ValueError("it is not a regular file")
    if path.exists() and path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB")
    return disk.read_bytes(path)


def _read_receipt(path: Path) -> tuple[set[str], defaultdict[str, set[Keys]]]:
    """The files and folders that `init` made, which alone `uninstall` may delete.

    Also each file's objects and lists that `init` found empty, which `uninstall` leaves in place.
    """
    with suppress(OSError, ValueError):
        if (receipt := json.loads(path.read_bytes())).get("format") == FORMAT:
            empty = {file: set(map(tuple, keys)) for file, keys in receipt.get("empty", {}).items()}
            return set(receipt["created"]), defaultdict(set, empty)
    return set(), defaultdict(set)
