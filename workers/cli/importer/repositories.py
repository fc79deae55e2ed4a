"""Finds the repository in which each transcript was made, and so its project."""

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from thrice.producers.environment import git_files
from thrice.producers.environment.project import checkout, project_name, project_of
from thrice.producers.readers.files import Source

_MAX_NESTING = 20


class Repository(NamedTuple):
    root: Path
    git: Path | None
    """The git folder, which all its worktrees share."""
    remote: str

    @classmethod
    def around(cls, folder: str) -> Self:
        root, git = git_files.locate(Path(folder).resolve())
        return cls(root, git, git_files.remote_path(git_files.remote_url(git)) if git else "")

    def holds(self, folder: str, remote: str) -> bool:
        """Whether a transcript with this folder and remote was made in this repository."""
        if self.remote and git_files.remote_path(remote) == self.remote:
            return True
        other = _repository_of(folder)
        return other is not None and (other.git or other.root) == (self.git or self.root)


def under_parents(sources: list[Source]) -> list[Source]:
    """Give each subagent that began outside any repository its parent's folder and remote."""
    by_id = {source.conversation: source for source in sources if source.conversation}
    repository_of = cache(_repository_of)

    def placed(source: Source) -> Source:
        origin = source
        for _ in range(_MAX_NESTING):
            repository = repository_of(origin.folder) if origin.parent in by_id else None
            if origin.parent not in by_id or origin.remote or (repository and repository.git):
                break
            origin = by_id[origin.parent]
        return source._replace(folder=origin.folder or source.folder, remote=origin.remote)

    return list(map(placed, sources))


def elsewhere(sources: list[Source]) -> dict[Path, str]:
    """The transcripts that belong to another project than this folder's, with that project.

    Empty if all are of one repository, so that they go to this folder's project.
    """
    transcripts = [source for source in under_parents(sources) if source.folder or source.remote]
    local_project, holds, here = (
        cache(_local_project),
        cache(Repository.around(".").holds),
        project_of("."),
    )
    projects: dict[Path, str] = {}
    unplaced: dict[Path, list[Source]] = defaultdict(list)
    for source in transcripts:
        if holds(source.folder, source.remote):
            projects[source.path] = here
        elif project := local_project(source.folder):
            projects[source.path] = project
        elif source.remote:
            projects[source.path] = project_name(source.remote, "")
        else:
            unplaced[_collection(source)].append(source)
    # Of a folder on another machine only the name is known, and each teammate's may differ. So
    # transcripts that were saved together stay together, as Claude Code itself keeps them.
    for together in unplaced.values():
        ((name, _),) = Counter(_folder_name(source.folder) for source in together).most_common(1)
        project = here if name == checkout().name else project_name("", name)
        projects |= {source.path: project for source in together}
    if len(set(projects.values())) < 2:
        return {}
    return {path: project for path, project in projects.items() if project != here}


def _repository_of(folder: str) -> Repository | None:
    with suppress(OSError, ValueError):
        if os.path.isabs(folder):
            return Repository.around(folder)
    return None


def _local_project(folder: str) -> str | None:
    """The project of the checkout that contains the folder, even if the folder is deleted."""
    with suppress(OSError, ValueError):
        if os.path.isabs(folder) and checkout(folder).is_dir():
            return project_of(folder)
    return None


def _collection(source: Source) -> Path:
    """The folder that groups this transcript with others. A subagent's is its parent's."""
    folders = source.path.resolve().parents
    if folders[0].is_file():  # a database, which holds every repository's
        return folders[0] / _folder_name(source.folder)
    return next((up.parent.parent for up in folders if up.name == "subagents"), folders[0])


def _folder_name(folder: str) -> str:
    """The last name before any hidden folder, which is where worktrees are kept."""
    visible = re.split(r"[/\\]\.", folder, maxsplit=1)[0]
    return re.split(r"[/\\]", visible.rstrip("/\\"))[-1]
