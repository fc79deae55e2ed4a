"""Which checkout a folder belongs to, and which project that is."""

import os
import re
from pathlib import Path

from thrice.producers.events import BadEvent, check_project

TRIAL_PROJECT = "thrice-doctor"
"""Where `doctor` sends its sample, so that no real project gains a rule. No list shows it."""


def checkout(folder: str | Path = ".") -> Path:
    """The folder's git root (for a worktree, the main checkout), else the folder itself."""
    return _locate(Path(folder).resolve())[0]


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
    root, git = _locate(Path(folder).resolve())
    if chosen := _configured(root / "thrice.toml"):
        return check_project(chosen)
    return project_name(_remote(git / "config") if git else "", root.name)


def project_name(remote: str, folder_name: str) -> str:
    return _as_name(_remote_path(remote) or folder_name)


def _locate(start: Path) -> tuple[Path, Path | None]:
    """The checkout and its shared git folder. Reading files is far quicker than running git."""
    for folder in (start, *start.parents):
        git = folder / ".git"
        if git.is_file():
            git = (folder / _read(git).removeprefix("gitdir:").strip()).resolve()
            if common := _read(git / "commondir").strip():
                git = (git / common).resolve()
                return (git.parent if git.name == ".git" else folder), git
            return folder, git
        # A home folder kept in git holds dotfiles; the folders below it are not its code.
        if git.is_dir() and (folder == start or folder != Path.home().resolve()):
            return folder, git
    return start, None


def _read(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError:
        return ""
    utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return data.decode("utf-16" if utf16 else "utf-8-sig", "replace")


def _configured(path: Path) -> str | None:
    if not (text := _read(path)):
        return None
    import tomllib  # few folders have the file, and every hook call comes here

    try:
        return tomllib.loads(text).get("project")
    except tomllib.TOMLDecodeError as error:
        raise BadEvent(f"{path} is not valid TOML: {error}") from None


def _remote(config: Path) -> str:
    remotes = dict(
        re.findall(r'\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*(.+)$', _read(config), re.M)
    )
    url: str = remotes.get("origin") or next(iter(remotes.values()), "")
    return url


def _remote_path(url: str) -> str:
    """`owner/name` of a remote, the same for its ssh and https forms."""
    url = url.strip().strip('"').rstrip("/").removesuffix(".git")
    hosted = re.fullmatch(r"(?:[a-z+]+://[^/]+/|[^/]+:(?!//)/?)(.+)", url)
    return hosted[1].lower() if hosted else os.path.basename(url.rstrip("/"))


def _as_name(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", text).strip("._-")
    if text.isascii() and len(name) <= 100:
        return name or "default"
    import hashlib

    # Names in other scripts would all shrink to the same few characters.
    return f"{name[:80] or 'project'}-{hashlib.sha256(os.fsencode(text)).hexdigest()[:8]}"
