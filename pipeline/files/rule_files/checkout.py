"""All the rule files of one folder. Trouble with one never keeps the others from being written."""

from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from thrice.pipeline.files.rule_files import git, promoted_keys
from thrice.pipeline.files.rule_files.block import UnsafeToEdit
from thrice.pipeline.files.rule_files.compose import ALREADY_SAID, Wanted
from thrice.pipeline.files.rule_files.manual_edits import ManualEdit
from thrice.pipeline.files.rule_files.rule_file import rule_files
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Folder


@dataclass
class Update:
    """The result of updating a folder. Apply any `pending_edits`, then update it again."""

    changed: list[Path] = field(default_factory=list)
    in_file: set[str] = field(default_factory=set)
    left_out: dict[str, str] = field(default_factory=dict)
    pending_edits: dict[Path, list[ManualEdit]] = field(default_factory=dict)
    untouched: list[str] = field(default_factory=list)
    """Why, for each file that could not be brought up to date."""
    warnings: list[str] = field(default_factory=list)
    awaits_git: bool = False
    error: OSError | None = None

    @property
    def notices(self) -> list[str]:
        return self.untouched + self.warnings


def update(folder: Folder, wanted: Wanted, *, dry_run: bool = False) -> Update:
    result = Update()
    if operation := git.operation_in_progress(Path(folder.path)):
        result.untouched.append(f"{folder.path}: rule files wait until the {operation} is over.")
        result.awaits_git = True
        return result
    wanted = replace(wanted, promoted_before=_promoted_before(folder, wanted))
    for file in rule_files(folder):
        try:
            written = file.write(wanted, dry_run=dry_run)
        except UnsafeToEdit as error:
            result.untouched.append(f"{file.path} is left untouched: {error}.")
            continue
        except OSError as error:
            result.untouched.append(f"{file.path} cannot be written: {error.strerror}.")
            result.error = error
            continue
        if written.pending_edits:
            result.pending_edits[file.path] = written.pending_edits
        if written.changed:
            result.changed.append(file.path)
        if written.warning:
            result.warnings.append(f"{file.path}: {written.warning}.")
        said = {id for id, why in written.left_out.items() if why == ALREADY_SAID}
        result.in_file |= written.placed | said
        result.left_out |= written.left_out
    return result


def ids_in_files(folder: Folder, rules: list[Rule]) -> set[str] | None:
    """The ids of the rules that the folder's files have now; None if one cannot be read."""
    try:
        return {id for file in rule_files(folder) for id in file.holds(rules)}
    except (UnsafeToEdit, OSError):
        return None


def learnings_of(folder: Folder) -> Path:
    return Path(folder.path, folder.learnings_dir)


def _promoted_before(folder: Folder, wanted: Wanted) -> frozenset[str]:
    listed = promoted_keys.read(learnings_of(folder))
    own = {key for rule in wanted.rules if rule.written for key in rule.keys}
    return listed.keys - own if listed else frozenset()
