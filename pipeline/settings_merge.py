"""How the settings given when a folder is attached change those that its project has.

What is given replaces what was there. What is not given stays, since most commands give nothing,
unless it came from the folder's settings file and has now been taken out of it.
"""

import os
import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from thrice.pipeline.examples.contest import MAX_DATABASES
from thrice.pipeline.files.rule_files.targets import default_targets, format_for
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.model.settings import FORMATS, Folder, Settings, Target
from thrice.producers.environment.masking import kinds_in

FOLDER_CHOICES = ("target_file", "format", "failures_dir", "learnings_dir")
PROJECT_CHOICES = Settings.__struct_fields__

_MISMATCH = re.compile(r"Expected `(\w+)`, got `\w+` - at `\$\.([^`]+)`")
_KINDS = {"int": "a whole number", "bool": "true or false", "str": "text", "array": "a list"}


class GivenSettings(Struct, omit_defaults=True):
    values: dict[str, Any] = {}
    from_file: list[str] = []
    """The names of those values that a settings file gave."""
    project: str = ""
    """The project that the settings file named."""
    branch: str = ""
    """What git had checked out when the settings files were read."""
    problems: list[str] = []
    """What was wrong with them."""


class _FolderChoices(Struct):
    target_file: str | list[str] = []
    format: str = ""
    failures_dir: str = "memory/failures"
    learnings_dir: str = ".learnings"


def apply(
    settings: Settings, earlier: GivenSettings, given: GivenSettings
) -> tuple[GivenSettings, Settings]:
    """The folder's choices and the project's settings as they now are."""
    given = across_branches(earlier, given)
    dropped = set(earlier.from_file) - set(given.values)

    def updated(values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name not in dropped} | given.values

    return (
        structs.replace(given, values=updated(earlier.values)),
        settings_for(updated(msgspec.to_builtins(settings))),
    )


def across_branches(earlier: GivenSettings, given: GivenSettings) -> GivenSettings:
    """What is given, with the settings that the branch now checked out merely lacks.

    Otherwise a look at old code would end review mode and let every held rule through.
    """
    lacking = {name: earlier.values[name] for name in earlier.from_file if name not in given.values}
    is_other_branch = earlier.branch and given.branch != earlier.branch
    if not (is_other_branch and (lacking or (earlier.project and not given.project))):
        return given
    return structs.replace(
        given,
        values=given.values | lacking,
        from_file=sorted([*given.from_file, *lacking]),
        project=given.project or earlier.project,
        branch=earlier.branch,
    )


def settings_for(values: dict[str, Any]) -> Settings:
    try:
        mask = kinds_in(values.get("mask", True))
    except ValueError as error:
        raise InvalidRequest(str(error)) from None
    settings: Settings = _convert(values | {"mask": mask}, Settings)
    for name, least in (("min_count", 1), ("max_rules", 0), ("max_bytes", 0), ("populations", 0)):
        if not least <= getattr(settings, name) < 2**31:
            raise InvalidRequest(f"{name} must be {least} or more, not {getattr(settings, name)}")
    if settings.populations > MAX_DATABASES:
        raise InvalidRequest(
            f"populations must be {MAX_DATABASES} or less, not {settings.populations}"
        )
    return settings


def folder_for(path: Path, choices: GivenSettings) -> Folder:
    chosen: _FolderChoices = _convert(choices.values, _FolderChoices)
    if chosen.format and chosen.format not in FORMATS:
        raise InvalidRequest(f"format must be one of {', '.join(FORMATS)}, not {chosen.format!r}")
    names = [chosen.target_file] if isinstance(chosen.target_file, str) else chosen.target_file
    names = [name for name in names if name] or [target.path for target in default_targets(path)]
    targets = [
        Target(os.path.expanduser(name), chosen.format or format_for(name)) for name in names
    ]
    return Folder(str(path), targets, chosen.failures_dir, chosen.learnings_dir)


def _convert(values: dict[str, Any], kind: type) -> Any:
    """Variables hold text, so "3" and "true" stand for what they say."""
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        if (found := _MISMATCH.fullmatch(str(error))) and found[1] in _KINDS:
            raise InvalidRequest(f"{found[2]} must be {_KINDS[found[1]]}") from None
        raise InvalidRequest(f"a setting is wrong: {error}".replace("`$.", "`")) from None
