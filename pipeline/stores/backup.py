"""A backup: one zip file with a manifest, the archive, and Redis's keys as MessagePack."""

import os
import shutil
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from msgspec import DecodeError, Struct, field, json, msgpack

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.archive import upkeep
from thrice.pipeline.stores.redis import connection
from thrice.pipeline.stores.redis.snapshot import Part

FORMAT = 1
ARCHIVE, KEYS = "archive.db", "redis.msgpack"

_MANIFEST = "manifest.json"
_DAMAGE = (BadZipFile, KeyError, DecodeError, zlib.error, EOFError, RuntimeError)


class Manifest(Struct):
    format: int
    redis_format: int = connection.FORMAT
    projects: list[str] = []
    release: str = field(default_factory=lambda: version("thrice"))
    created: float = field(default_factory=time.time)


def save_keys(folder: Path, parts: Iterable[Part]) -> None:
    """Write Redis's keys to a file in the folder, each part after its length in eight bytes."""
    with (folder / KEYS).open("wb") as file:
        for part in map(msgpack.encode, parts):
            file.write(len(part).to_bytes(8) + part)


def saved_keys(folder: Path) -> Iterator[Part]:
    """Read what `save_keys` wrote."""
    with (folder / KEYS).open("rb") as file:
        whole = os.fstat(file.fileno()).st_size
        while size := file.read(8):
            yield msgpack.decode(file.read(min(int.from_bytes(size), whole)), type=Part)


def pack(folder: Path, projects: list[str], path: Path) -> None:
    """Zip the folder's files to `path`. It appears whole or not at all, for its owner alone."""
    draft = folder / "backup.zip"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as bundle:
            bundle.writestr(_MANIFEST, json.encode(Manifest(FORMAT, projects=projects)))
            for name in (KEYS, ARCHIVE):
                bundle.write(folder / name, name)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def unpack(path: Path, folder: Path) -> Manifest:
    """Extract and check a backup, so that a bad one is refused before anything is changed."""
    with _refusing(path), ZipFile(path) as bundle:
        with bundle.open(_MANIFEST) as file:
            manifest = json.decode(file.read(2**24), type=Manifest)
        if manifest.format > FORMAT or manifest.redis_format > connection.FORMAT:
            raise InvalidRequest(
                f"thrice {manifest.release} wrote it in a later format; upgrade thrice"
            )
        size = sum(bundle.getinfo(name).file_size for name in (KEYS, ARCHIVE))
        if size > shutil.disk_usage(folder).free:
            raise InvalidRequest(
                f"it unpacks to {size // 2**20} MiB, more than the keeper's disk has"
            )
        for name in (KEYS, ARCHIVE):
            bundle.extract(name, folder)
        for part in saved_keys(folder):
            if not part.key.startswith(b"thrice:"):
                raise InvalidRequest("it holds a key that is not thrice's")
        upkeep.check(folder / ARCHIVE)
    return manifest


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    """Turn any failure to read a backup into a refusal that names the file."""
    try:
        yield
    except _DAMAGE:
        raise InvalidRequest(f"{path} is not a whole backup of thrice's") from None
    except OSError as error:
        raise InvalidRequest(f"the keeper cannot read {path}: {error.strerror}") from None
    except InvalidRequest as error:
        raise InvalidRequest(f"{path} cannot be restored: {error}") from None
