"""Which checkout a folder belongs to, and which project that is."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from thrice.producers.environment import git_files, named_checkouts
from thrice.producers.environment.named_checkouts import Named
from thrice.producers.events import BadEvent, check_project

SAMPLE_PROJECT = "thrice-doctor"
"""Where `doctor` sends its sample, so that no real project gains a rule. No list shows it."""


def checkout(folder: str | Path = ".") -> Path:
    """The folder's git root (for a worktree, the main checkout), else the folder itself."""
    return git_files.locate(Path(folder).resolve())[0]


def worktree(folder: str | Path = ".") -> Path:
    """The top of this very working tree. Unlike `checkout`, a linked one is its own."""
    here, main = Path(folder).resolve(), checkout(folder)
    return next((f for f in (here, *here.parents) if f == main or (f / ".git").is_file()), here)


def current_project(folder: str | Path = ".") -> str:
    """`THRICE_PROJECT`, else `project` in thrice.toml, else from the git remote or the folder."""
    if chosen := os.environ.get("THRICE_PROJECT"):
        return check_project(chosen)
    return project_of(folder)


def project_of(folder: str | Path) -> str:
    """The folder's own project, whatever the environment says."""
    root, git = git_files.locate(Path(folder).resolve())
    return configured_project(root) or _named(root, git).project


def configured_project(root: Path) -> str:
    """`project` in a checkout's thrice.toml, if it has one."""
    if not (text := git_files.read_text(path := root / "thrice.toml")):
        return ""
    import tomllib  # few folders have the file, and every hook call comes here

    try:
        chosen = tomllib.loads(text).get("project")
    except tomllib.TOMLDecodeError as error:
        raise BadEvent(f"{path} is not valid TOML: {error}") from None
    return check_project(chosen) if chosen else ""


def default_project(folder: str | Path) -> str:
    """The folder's project if no setting names one."""
    return _named(*git_files.locate(Path(folder).resolve())).project


def project_name(remote: str, folder_name: str) -> str:
    """The project of a repository that is not on this machine."""
    if not (path := git_files.remote_path(remote)):
        return _as_name(folder_name)
    return _of_remote(_as_name(path), named_checkouts.read())


def remember(folder: str | Path, project: str) -> None:
    """Save the folder's default project if it is `project`, so a later remote cannot change it."""
    named = _named(*git_files.locate(Path(folder).resolve()))
    if named.project == project:
        named_checkouts.keep(named)


def remember_attached(folder: str, projects: Collection[str]) -> None:
    """The same for a folder that has these projects, perhaps from a release that kept no list."""
    root, git = git_files.locate(Path(folder))
    named = _named(root, git)
    names = (named.project, named.remote, _as_name(root.name))
    if project := next((name for name in names if name in projects), None):
        named_checkouts.keep(named._replace(project=project))


def _named(root: Path, git: Path | None) -> Named:
    path = root
    if git and git.name != ".git" and git_files.is_bare(git):  # its worktrees are one project
        path = git.parent if git.name.startswith(".") else git
    url, entries = git_files.remote_url(git) if git else "", named_checkouts.read()
    remote = _as_name(git_files.remote_path(url)) if url else ""
    for entry in entries:
        if entry.path == str(path) and entry.remote in ("", remote):
            return entry._replace(remote=remote)
    if remote:
        cloned = (entry.project for entry in entries if entry.path == url and not entry.remote)
        return Named(str(path), next(cloned, None) or _of_remote(remote, entries), remote)
    project = _as_name(path.name if path == root else path.name.removesuffix(".git"))
    namesakes = [entry.path for entry in entries if entry.project == project]
    if git and _is_stranger(path, git, namesakes):
        project = f"{project[:80]}-{_digest(str(path))}"
    return Named(str(path), project)


def _is_stranger(path: Path, git: Path, namesakes: list[str]) -> bool:
    """Whether other repositories have its name, and none of them is a copy or a clone of it."""
    found = (git_files.git_folder_at(Path(other)) for other in namesakes if other != str(path))
    if not (others := [other for other in found if other]):
        return False
    start = git_files.first_reflog_line(git)
    is_copy = start and start in map(git_files.first_reflog_line, others)
    return not is_copy and str(path) not in map(git_files.remote_url, others)


def _of_remote(name: str, entries: list[Named]) -> str:
    return next((entry.project for entry in entries if entry.remote == name), name)


def _as_name(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", text).strip("._-")
    if text.isascii() and len(name) <= 100:
        return name or "default"
    # Names in other scripts would all shrink to the same few characters.
    return f"{name[:80] or 'project'}-{_digest(text)}"


def _digest(text: str) -> str:
    import hashlib  # few names need it, and every hook call comes here

    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]
