"""A path that is not there, and the one under which the same thing was then found."""

from posixpath import dirname, splitext

from thrice.pipeline.detection.workspace import Workspace
from thrice.pipeline.fixes.failure import NAME, PAIR, Failure, Retry
from thrice.pipeline.fixes.fix import Fact, Fix
from thrice.pipeline.fixes.miners.working_folder import ROOT
from thrice.pipeline.model.findings import FixCandidate
from thrice.pipeline.parsing.calls import Call, is_path
from thrice.pipeline.parsing.shell import basename
from thrice.pipeline.safety.screen import quote

# File names so common that finding one in another folder shows nothing.
_EVERYWHERE = ("index", "main", "mod", "lib", "__init__", "readme", "package", "types", "utils")


def found_instead(failure: Failure, call: Call, workspace: Workspace) -> str:
    """The path in a successful call that is the missing one in another place or spelling."""
    given = [workspace.relative(call.path)] if call.path else []
    for command in call.commands:
        folder = workspace.folder_of(call, command)
        if failure.command and command.words == failure.command.words:
            return ""
        given += (workspace.relative(w, folder) for w in command.operands[:8] if is_path(w))
    searches = call.tool == failure.tool and call.kind == "read"
    return next((path for path in given if _is_same_thing(failure.subject, path, searches)), "")


def candidates(failure: Failure, retry: Retry) -> list[FixCandidate]:
    """A candidate for the right path. Its term is only the part that differs, such as a folder."""
    wrong, right = failure.subject, retry.path
    if not right:
        return []
    whole = f"{wrong}{PAIR}{right}"
    if failure.folder and wrong == f"{failure.folder}/{right}":
        return [FixCandidate("folder", ROOT, "", failure.folder, direct=True)]
    if _is_package_of(wrong, right):
        term = f"{NAME}{splitext(wrong)[1]}{PAIR}{NAME}/{basename(right)}"
        return [FixCandidate("path", term, whole, direct=True)]
    while basename(wrong) == basename(right) and wrong and right:
        wrong, right = dirname(wrong), dirname(right)
    # Keep a folder that both have, or the pair would read as a ban on a whole folder.
    term = f"{wrong}{PAIR}{right}" if wrong and right else whole
    return [FixCandidate("path", term, whole, direct=True)]


def sentence(fact: Fact, fix: Fix | None) -> str | None:
    if fix is None or fix.kind != "path":
        return None
    wrong, right = paths(fix)
    if "." in basename(wrong)[1:]:
        return f"Use {quote(right)}, not {quote(wrong)}, which does not exist."
    return f"Look in {quote(right)}, not in {quote(wrong)}."


def paths(fix: Fix) -> tuple[str, str]:
    """The wrong path and the right one."""
    wrong, _, right = fix.quotes[0].partition(PAIR)
    return wrong, right


def _is_package_of(wrong: str, path: str) -> bool:
    """Whether `path` is the package form of `wrong`, as `cart/mod.rs` is of `cart.rs`."""
    is_entry = splitext(basename(path))[0] in ("mod", "index", "__init__")
    return is_entry and splitext(wrong)[0] == dirname(path) != wrong


def _is_same_thing(wrong: str, path: str, same_tool: bool) -> bool:
    if path == wrong or not path or wrong.startswith(("/", "~")) or path.startswith(("/", "~")):
        return False
    if _is_package_of(wrong, path):
        return True
    name, other = basename(wrong), basename(path)
    stem, dot, _ = name.rpartition(".")
    if not stem:
        return name == other or (not dot and same_tool and path == dirname(wrong))
    if dirname(wrong) == dirname(path):
        return stem.replace("-", "_").lower() == other.rpartition(".")[0].replace("-", "_").lower()
    nested = wrong.endswith("/" + path) or path.endswith("/" + wrong)
    return name == other and (nested or stem.lower() not in _EVERYWHERE)
