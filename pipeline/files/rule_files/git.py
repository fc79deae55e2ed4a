"""Whether git is in the middle of something that a write would disturb."""

from pathlib import Path

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def must_wait(records: Path) -> bool:
    """Whether writing to a record folder must wait, as git tracks it and is in an operation."""
    is_shared = records.is_dir() and not (records / ".gitignore").exists()
    return is_shared and operation_in_progress(records) is not None


def operation_in_progress(folder: Path) -> str | None:
    """The name of the unfinished operation in the checkout that holds the folder, if any."""
    for root in (folder, *folder.parents):
        git = root / ".git"
        if git.is_file():
            git = root / git.read_text(errors="replace").removeprefix("gitdir:").strip()
        if git.is_dir():
            return next((name for file, name in _OPERATIONS.items() if (git / file).exists()), None)
    return None
