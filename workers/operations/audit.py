"""What the runs show to be wrong, and the lines of a team's own instructions that say it."""

from contextlib import suppress
from pathlib import Path

from thrice.pipeline.files import disk
from thrice.pipeline.files.rule_files import git
from thrice.pipeline.files.rule_files.own_lines import instruction_files, reword_line, stale_in
from thrice.pipeline.files.rule_files.rule_file import is_prose
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.rules.audit import MIN_RUNS, Contradiction, StaleLine, contradictions
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up

PATTERNS = 2000


def known(keeper: Keeper, project: str) -> list[Contradiction]:
    """The contradictions that the runs show, for a caller that searches its own rule files."""
    catch_up(keeper, project)
    patterns = keeper.archive.patterns.page(project, 0, PATTERNS, MIN_RUNS)
    store = keeper.project(project)
    return contradictions(patterns, store.baseline(), store.settings().mask)


def stale_in_folders(keeper: Keeper, project: str) -> list[tuple[Path, StaleLine]]:
    """Each with its folder. A link that leads out of the folder is not followed."""
    wrong, found = known(keeper, project), []
    for folder in keeper.folders(project) if wrong else ():
        root = disk.real(Path(folder.path))
        for path in instruction_files(root, (target.path for target in folder.targets)):
            if disk.real(path).is_relative_to(root) and is_prose(disk.real(path)):
                with suppress(InvalidRequest):  # `thrice audit` names a file that cannot be read
                    found += [(root, line) for line in stale_in(root, [path], wrong)]
    return found


def mend(keeper: Keeper, project: str, id: str, text: str) -> None:
    """Reword a stale line in every folder that has it."""
    places = [(root, line) for root, line in stale_in_folders(keeper, project) if line.id == id]
    for root, _ in places:
        if operation := git.operation_in_progress(root):
            raise InvalidRequest(f"not written, because {root} is in the middle of a {operation}")
    for root, line in places:
        reword_line(root / line.file, line.text, text)
