"""The several ways in which Codex has worded the result of a call."""

import re

from thrice.producers.readers.reader import Json
from thrice.producers.readers.results import judged

_HEADER_OPENINGS = ("Chunk ID:", "Command:", "Wall time", "Exit code:", "Process ")
_EXITED = re.compile(r"^(?:Process exited with code|Exit code:) (-?[0-9]{1,10})$", re.M)
_RUNNING = re.compile(r"^Process running with session ID ([0-9]{1,18})$", re.M)
_SANDBOXED = re.compile(r"failed in sandbox[^\n]{0,200}?exit code: (-?[0-9]{1,10}), stdout: ?")


def codex_result(tool: str, arguments: object, text: str) -> tuple[Json, str | None]:
    """A step's result, and the id of its process if that is still running."""
    header, divider, output = text.partition("\nOutput:")
    if divider and text.startswith(_HEADER_OPENINGS):
        output = output.removeprefix("\n")
        if exited := _EXITED.search(header):
            return {"output": output, "exit_code": int(exited[1])}, None
        running = _RUNNING.search(header)
        return {"output": output}, running[1] if running else None
    if denied := _SANDBOXED.match(text):
        output = text[denied.end() :].replace(", stderr: ", "\n", 1).strip()
        return {"output": output, "exit_code": int(denied[1])}, None
    return judged(tool, arguments, text), None
