"""The `journal` stage: append each record to `memory/failures/` in the project's folders."""

from pathlib import Path

from msgspec.structs import replace

from thrice.pipeline.files.journal.journal import append
from thrice.pipeline.files.rule_files import git
from thrice.pipeline.model.record import Record
from thrice.pipeline.safety.private import shown
from thrice.workers.context import Keeper

RECORDS = 2000


def journal(keeper: Keeper, project: str) -> bool:
    more, trouble = False, None
    for folder in keeper.folders(project):
        path = Path(folder.path, folder.failures_dir)
        cursor = f"journal:{path}"
        done = keeper.archive.meta(project, cursor) or 0
        if not (records := keeper.archive.records.after(project, done, RECORDS)):
            continue
        if git.must_wait(path):
            keeper.watcher.resume_after_git(project, folder)
            continue
        kinds = keeper.project(project).settings().mask
        try:
            append(
                path, [(_shown(item.record, kinds), item.occurrence) for item in records.values()]
            )
        except OSError as error:  # the other folders still get theirs
            trouble = error
            continue
        keeper.archive.set_meta(project, cursor, max(records))
        more |= len(records) == RECORDS
    if trouble and not more:
        raise trouble
    return more


def _shown(record: Record, kinds: tuple[str, ...]) -> Record:
    names = ("title", "situation", "cause", "lesson")
    return replace(record, **{name: shown(getattr(record, name), kinds) for name in names})
