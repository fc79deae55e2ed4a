"""Erasing forgotten data from attached folders. People's own lines in rule files are kept."""

import shutil
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from thrice.pipeline.files import disk, learnings
from thrice.pipeline.files.journal import erase
from thrice.pipeline.files.rule_files import checkout, promoted_keys
from thrice.pipeline.files.rule_files.rule_file import rule_files
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Folder
from thrice.pipeline.reports import candidates_file
from thrice.workers.context import Keeper
from thrice.workers.jobs.summarise import TOTALS, summarise
from thrice.workers.jobs.write import wanted_in, write


class Folders:
    """One project's folders. Trouble with one is noted in `left`, and the others are still done."""

    def __init__(self, keeper: Keeper, project: str, left: list[str]) -> None:
        self._keeper, self._project, self._left = keeper, project, left
        self._folders = keeper.folders(project)
        # The project's folder in the data folder is unused once another is attached. Delete it.
        own = keeper.home / "projects" / project
        if str(own) not in (folder.path for folder in self._folders):
            shutil.rmtree(own, ignore_errors=True)

    def withdraw(self, rules: Sequence[Rule]) -> None:
        """Remove the rules' lines. Those that are still rules come back with the next write."""
        ids = frozenset(id for rule in rules for id in (rule.id, *rule.absorbed))
        wanted = wanted_in(self._keeper.project(self._project))
        others = [rule for rule in wanted.rules if rule.id not in ids]
        kept = {key for rule in others for key in rule.keys}
        for folder in self._folders:
            with self._noting():
                update = checkout.update(folder, replace(wanted, rules=others, forgotten=ids))
                self._left += update.untouched
                self._left += [
                    f"{path} was just edited; try again" for path in update.pending_edits
                ]
                gone = {key for rule in rules for key in rule.keys} - kept
                promoted_keys.remove(checkout.learnings_of(folder), gone)

    def remove_records(self, ids: Container[str]) -> None:
        for folder in self._folders:
            with self._noting():
                erase.remove(_failures(folder), ids)
                candidates_file.clear(Path(folder.path))

    def remove_summaries(self) -> None:
        if self._keeper.archive.meta(self._project, TOTALS):
            for folder in self._folders:
                with self._noting():
                    for name in learnings.NAMES:
                        (checkout.learnings_of(folder) / name).unlink(missing_ok=True)

    def scrub(self, change: Callable[[str], str]) -> None:
        for folder in self._folders:
            with self._noting():
                erase.scrub(_failures(folder), change)
                disk.edit_text(Path(folder.path, candidates_file.PATH), change)

    def refresh(self) -> None:
        """Bring the rule files and the summaries up to date now, not when the pause is over."""
        with self._noting():
            while write(self._keeper, self._project):
                pass
        with self._noting():
            summarise(self._keeper, self._project, afresh=True)

    def look_for(self, change: Callable[[str], str]) -> None:
        """Add to `left` each file that `change` would still alter."""
        for folder in self._folders:
            paths = [file.path for file in rule_files(folder)]
            for path in (*paths, *checkout.learnings_of(folder).rglob("*")):
                with suppress(OSError):
                    if change(text := disk.decode(path.read_bytes())) != text:
                        self._left.append(f"{path} still has it, in lines that are not thrice's")

    @contextmanager
    def _noting(self) -> Iterator[None]:
        """Add a failure to write to `left`, and go on."""
        try:
            yield
        except OSError as error:
            self._left.append(f"{error.filename} cannot be written: {error.strerror}")


def _failures(folder: Folder) -> Path:
    return Path(folder.path, folder.failures_dir)
