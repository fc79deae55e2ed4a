"""Keeps the transcripts of different repositories apart: one's mistakes are not another's rules."""

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path

from thrice.producers.project import checkout, project_name, project_of
from thrice.producers.readers.files import Source


def elsewhere(sources: list[Source]) -> dict[Path, str]:
    """The transcripts that belong to another project than this folder's, with that project.

    If all are of one repository, it is the one that was asked for, wherever it is.
    """
    transcripts = [source for source in sources if source.folder or source.remote]
    local_project = cache(_local_project)
    projects: dict[Path, str] = {}
    unplaced: dict[Path, list[Source]] = defaultdict(list)
    for source in transcripts:
        if project := local_project(source.folder):
            projects[source.path] = project
        elif source.remote:
            projects[source.path] = project_name(source.remote, "")
        else:
            unplaced[_collection(source.path)].append(source)
    # Of a folder on another machine only the name is known, and each teammate's may differ. So
    # transcripts that were saved together stay together, as Claude Code itself keeps them.
    for together in unplaced.values():
        ((name, _),) = Counter(_folder_name(source.folder) for source in together).most_common(1)
        project = project_of(".") if name == checkout().name else project_name("", name)
        projects |= {source.path: project for source in together}
    if len(set(projects.values())) < 2:
        return {}
    here = project_of(".")
    return {path: project for path, project in projects.items() if project != here}


def _local_project(folder: str) -> str | None:
    """A folder that was deleted, such as a worktree, may still be inside a checkout."""
    with suppress(OSError, ValueError):
        if os.path.isabs(folder) and checkout(folder).is_dir():
            return project_of(folder)
    return None


def _collection(path: Path) -> Path:
    """A subagent's transcript is in `SESSION/subagents/`, below its parent's."""
    folders = path.resolve().parents
    return next((up.parent.parent for up in folders if up.name == "subagents"), folders[0])


def _folder_name(folder: str) -> str:
    """The last name before any hidden folder, which is where worktrees are kept."""
    visible = re.split(r"[/\\]\.", folder, maxsplit=1)[0]
    return re.split(r"[/\\]", visible.rstrip("/\\"))[-1]
