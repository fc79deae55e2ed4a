"""Reading, locking and atomically replacing files that people and other programs also edit."""

import errno
import fcntl
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from thrice.producers.events import decoding
from thrice.producers.events.text import is_decoded

_GITIGNORE = b"# Delete this file to share the folder through git.\n*\n"
# Prettier reads no ignore file below the root, and asks for a pragma in Markdown but not in JSON.
_PRETTIERRC = (
    "# Prettier leaves the files here as they are.\nparser: markdown\nrequirePragma: true\n"
)
_BOM = "\ufeff"


def decode(data: bytes | None) -> str:
    """A file's text for reading, without its byte-order mark. What is damaged is replaced."""
    return decoding.decode(data or b"", "replace")


class Text:
    """A file's text for editing: what is not changed encodes back to the very same bytes.

    Raises `UnicodeDecodeError` for broken UTF-16 or UTF-32, of which that cannot be promised.
    """

    def __init__(self, data: bytes | None) -> None:
        encoding = decoding.encoding_of(data or b"")
        self._codec = encoding, "surrogateescape" if encoding == "utf-8" else "surrogatepass"
        text = (data or b"").decode(*self._codec)
        self.content = text.removeprefix(_BOM)
        self.is_unicode = encoding != "utf-8" or is_decoded(text)
        """False for Latin-1 and its like, to which only ASCII can be added safely."""
        self.bom = _BOM if text.startswith(_BOM) else ""

    def encode(self, content: str) -> bytes:
        return (self.bom + content).encode(*self._codec)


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
        while not _edited(path, change):
            pass


def _edited(path: Path, change: Callable[[str], str]) -> bool:
    """Apply the change once. False if another program wrote to the file meanwhile."""
    data = path.read_bytes()
    try:
        text = Text(data)
    except UnicodeDecodeError as error:
        raise OSError(errno.EILSEQ, f"it is not valid {error.encoding}", str(path)) from None
    if (new := change(text.content)) == text.content:
        return True
    if new:
        return replace_file(path, text.encode(new), if_still=data)
    if is_same := path.read_bytes() == data:
        path.unlink()
    return is_same


def make_record_folder(folder: Path) -> None:
    """Create a folder that Prettier skips, as git does until its `.gitignore` is deleted."""
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_bytes(_GITIGNORE)
    settings = folder / ".prettierrc"
    with suppress(OSError):  # the records matter more
        if not os.path.lexists(settings) and read_bytes(folder / ".gitignore") == _GITIGNORE:
            settings.write_text(_PRETTIERRC)
