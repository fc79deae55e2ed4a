"""Careful writing in other people's folders."""

import codecs
import fcntl
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def encoding_of(data: bytes) -> str:
    """An encoding under which the bytes, with their byte-order mark, survive a round trip."""
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if data.startswith(mark))
    return next(marked, "utf-8")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Exclude other writers. Locking the folder leaves no lock file and outlasts a rename."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems lock no folders; writes there are still atomic.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def real(path: Path) -> Path:
    """Where a path leads. Unlike `Path.resolve`, a loop of links is left for `open` to report."""
    return Path(os.path.realpath(path))


def read_bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def replace_file(path: Path, data: bytes, *, if_still: bytes | None = None) -> bool:
    """Replace a file at once, keeping its mode and owner. Hold `locked`.

    Editors take no lock, so a person's file is given with `if_still`, the bytes it was read with:
    if they have changed by the last moment, it is left alone and the answer is False.
    The temporary name is fixed, so what a killed writer left is used up by the next.
    """
    temporary = path.with_name(f".{path.name}.thrice-tmp")
    temporary.unlink(missing_ok=True)
    try:
        with temporary.open("xb") as file:
            with suppress(FileNotFoundError):
                old = path.stat()
                with suppress(PermissionError):
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            file.write(data)
            if if_still is not None:
                file.flush()
                os.fsync(file.fileno())
        if if_still is not None and (read_bytes(path) or b"") != if_still:
            return False
        temporary.replace(path)
        return True
    finally:
        temporary.unlink(missing_ok=True)


def edit_text(path: Path, change: Callable[[str], str]) -> None:
    """Rewrite a file, if there is one, in its own encoding. One that becomes empty is deleted."""
    if not path.is_file():
        return
    path = real(path)
    with locked(path.parent):
        data = path.read_bytes()
        encoding = encoding_of(data)
        errors = "surrogateescape" if encoding == "utf-8" else "replace"
        old = data.decode(encoding, errors)
        if (new := change(old)) == old:
            return
        if new:
            replace_file(path, new.encode(encoding, errors))
        else:
            path.unlink()


def make_record_folder(folder: Path) -> None:
    """Create a folder that git ignores until the team deletes its `.gitignore`."""
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        return
    (folder / ".gitignore").write_text("# Delete this file to share the folder through git.\n*\n")
