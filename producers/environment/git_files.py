"""Facts about a repository, read from git's files, which is far quicker than running git."""

import os
import re
from pathlib import Path

from thrice.producers.events.decoding import decode


def locate(start: Path) -> tuple[Path, Path | None]:
    """The checkout and its shared git folder."""
    for folder in (start, *start.parents):
        git = folder / ".git"
        if git.is_file():
            git = (folder / read_text(git).removeprefix("gitdir:").strip()).resolve()
            if common := read_text(git / "commondir").strip():
                git = (git / common).resolve()
                return (git.parent if git.name == ".git" else folder), git
            return folder, git
        # A home folder kept in git holds dotfiles; the folders below it are not its code.
        if git.is_dir() and (folder == start or folder != Path.home().resolve()):
            return folder, git
    return start, None


def git_folder_at(path: Path) -> Path | None:
    """The git folder of a listed checkout or bare repository that is still there."""
    root, git = locate(path)
    return git if git and root == path else path if (path / "HEAD").is_file() else None


def is_bare(git: Path) -> bool:
    return bool(re.search(r"^\s*bare\s*=\s*true", read_text(git / "config"), re.M))


def first_reflog_line(git: Path) -> bytes:
    """It names the first commit and its time, so only a copy of the repository has the same."""
    try:
        with open(git / "logs" / "HEAD", "rb") as log:
            return log.readline(1000)
    except OSError:
        return b""


def head(folder: Path) -> str:
    """The branch that is checked out, or else the commit."""
    git = folder / ".git"
    if git.is_file():
        git = folder / read_text(git).removeprefix("gitdir:").strip()
    return read_text(git / "HEAD").strip()


def remote_url(git: Path) -> str:
    config = read_text(git / "config")
    remotes = dict(re.findall(r'\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*(.+)$', config, re.M))
    url: str = remotes.get("origin") or next(iter(remotes.values()), "")
    return url.strip()


def remote_path(url: str) -> str:
    """`owner/name` of a remote, the same for its ssh and https forms."""
    url = url.strip().strip('"').rstrip("/").removesuffix(".git")
    hosted = re.fullmatch(r"(?:[a-z+]+://[^/]+/|[^/]+:(?!//)/?)(.+)", url)
    return hosted[1].lower() if hosted else os.path.basename(url.rstrip("/"))


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), "replace")
    except OSError:
        return ""
