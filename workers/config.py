"""The settings given for a folder: flags, `THRICE_*`, `AFL_*`, then its settings files."""

import json
import os
import sys
import tomllib
from collections.abc import Callable, Container, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.model.settings import Folder
from thrice.pipeline.settings_merge import (
    FOLDER_CHOICES,
    PROJECT_CHOICES,
    GivenSettings,
    folder_for,
    settings_for,
)
from thrice.producers.environment import git_files
from thrice.producers.events.decoding import decode
from thrice.producers.events.text import is_decoded

FILES = (".failure-loop.json", "thrice.toml")
MAX_FILE_BYTES = 2**20

_NAMES = (*FOLDER_CHOICES, *PROJECT_CHOICES)


def given_settings(folder: Path, flags: Mapping[str, Any] | None = None) -> GivenSettings:
    """Raises `InvalidRequest`, naming the source, if any is wrong."""
    given: dict[str, Any] = {}
    for prefix, names in (("AFL_", (*FOLDER_CHOICES, "min_count")), ("THRICE_", _NAMES)):
        for name in names:
            if value := os.environ.get(variable := prefix + name.upper()):
                given |= _checked(folder, {name: value}, variable)
    flagged = {name: value for name, value in (flags or {}).items() if value is not None}
    given |= _checked(folder, flagged, "the command line")
    found = from_files(folder, overruled=given)
    for problem in found.problems:
        _warn_once(problem)
    return replace(found, values=found.values | given)


@cache
def _warn_once(problem: str) -> None:
    print(f"thrice: {problem}", file=sys.stderr)


def from_files(folder: Path, overruled: Container[str] = ()) -> GivenSettings:
    """What the settings files alone say. Raises `InvalidRequest` if they are wrong."""
    legacy, own = (folder / name for name in FILES)
    written = _read(own, tomllib.loads)
    values = _known(legacy, _read(legacy, json.loads)) | _known(own, written)
    values = {name: value for name, value in values.items() if name not in overruled}
    if "target_file" in values:
        _keep_out_of_home(folder_for(folder, GivenSettings(values)))
    unknown = ", ".join(sorted(written.keys() - {*_NAMES, "project"}))
    problems = [f"{own} has unknown settings: {unknown}"] if unknown else []
    project = str(written.get("project", ""))
    return GivenSettings(values, sorted(values), project, git_files.head(folder), problems)


def _keep_out_of_home(folder: Folder) -> None:
    """Raise if a settings file aims rules at a hidden folder of the home directory.

    The file may be a stranger's, and the rules in `~/.claude` reach every project.
    """
    root, home = Path(folder.path).resolve(), Path.home().resolve()
    for target in folder.targets:
        path = Path(os.path.abspath(root / target.path))
        inside = path.relative_to(home).parts if path.is_relative_to(home) else ()
        if inside[:1] and inside[0].startswith(".") and not path.is_relative_to(root):
            raise InvalidRequest(
                f"the settings in {root} aim rules at {path}, which is not this folder's; "
                "if you want that, set THRICE_TARGET_FILE"
            )


def _read(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    if not path.is_file():
        return {}
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InvalidRequest(f"{path} is larger than the limit of 1 MiB")
    # Bytes that are not UTF-8 do no harm in a comment. In a setting, `_known` refuses them.
    text = decode(path.read_bytes(), "surrogateescape")
    try:
        values = parse(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise InvalidRequest(f"{path} cannot be read: {error}") from None
    if not isinstance(values, dict):
        raise InvalidRequest(f"{path} must hold an object")
    return values


def _known(path: Path, values: dict[str, Any]) -> dict[str, Any]:
    known = {name: value for name, value in values.items() if name in _NAMES and value is not None}
    for name, value in known.items():
        if not is_decoded(json.dumps(value, ensure_ascii=False, default=str)):
            raise InvalidRequest(
                f"in {path}, {name} holds bytes that are not UTF-8; save it as UTF-8"
            )
    return _checked(path.parent, known, str(path))


def _checked(folder: Path, values: dict[str, Any], source: str) -> dict[str, Any]:
    try:
        settings_for(values)
        folder_for(folder, GivenSettings(values))
    except InvalidRequest as error:
        raise InvalidRequest(f"in {source}, {error}") from None
    return values
