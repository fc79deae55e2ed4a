"""The several ways in which Codex has worded the result of a call."""

import re

from thrice.producers.readers.reader import Json, decoded, objects, part, text_of
from thrice.producers.readers.results import judged

_HEADER_OPENINGS = ("Chunk ID:", "Command:", "Wall time", "Exit code:", "Process ")
_EXITED = re.compile(r"^(?:Process exited with code|Exit code:) (-?[0-9]{1,10})$", re.M)
_RUNNING = re.compile(r"^Process running with session ID ([0-9]{1,18})$", re.M)
_SANDBOXED = re.compile(r"failed in sandbox[^\n]{0,200}?exit code: (-?[0-9]{1,10}), stdout: ?")
_SCRIPT = re.compile(
    r"Script (\w++)(?: with cell ID (\S++))?[^\n]*+\nWall time[^\n]*+\nOutput:\n*+"
)
_CHUNK_FIELDS = ("chunk_id", "wall_time_seconds")


def codex_result(tool: str, arguments: object, text: str) -> tuple[Json, str | None]:
    """A step's result, and the id of its process or script if that is still running."""
    if script := _SCRIPT.match(text):
        output = text[script.end() :]
        if script[1] == "failed":
            return {"output": output.removeprefix("Script error:\n"), "error": True}, None
        result, process = _unwrapped(output) or _printed(tool, arguments, output)
        if script[1] == "running":
            return {"output": result["output"]}, cell(script[2])
        return result, process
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
    return _unwrapped(text) or (judged(tool, arguments, text), None)


def cell(id: object) -> str:
    """Scripts are numbered apart from processes."""
    return f"cell {id}"


def mcp_result(item: Json) -> Json | None:
    """The result of an MCP call; None if a person refused or cancelled it."""
    given = part(item, "result")
    if error := text_of(given.get("Err") or part(item, "error").get("message")):
        is_refusal = error.startswith(("user rejected", "user cancelled"))
        return None if is_refusal else {"output": error, "error": True}
    answer = part(given, "Ok") or given
    failed = answer.get("isError") or answer.get("is_error") or item.get("status") == "failed"
    output = text_of(answer.get("content")) or answer.get("structuredContent") or ""
    return {"output": output, "error": bool(failed)}


def _printed(tool: str, arguments: object, output: str) -> tuple[Json, None]:
    """What a script chose to print may be any file's text, so its words alone decide nothing."""
    result = judged(tool, arguments, output)
    return result if "exit_code" in result else {"output": output}, None


def _unwrapped(text: str) -> tuple[Json, str | None] | None:
    """Commands' results in JSON: one, a list of them, or one a line among other text."""
    if not any(f'"{field}"' in text for field in _CHUNK_FIELDS):
        return None
    outputs, chunks = [], []
    for piece in text.split("\n") if not _chunks(text) else [text]:
        found = _chunks(piece)
        chunks += found
        outputs += [text_of(chunk.get("output")) for chunk in found] or [piece]
    if not chunks:
        return None
    result: Json = {"output": "\n".join(filter(None, outputs))}
    codes = [code for chunk in chunks if type(code := chunk.get("exit_code")) is int]
    if any(codes) or len(codes) == len(chunks):
        return result | {"exit_code": next(filter(None, codes), 0)}, None
    return result, next((str(c["session_id"]) for c in chunks if "session_id" in c), None)


def _chunks(text: str) -> list[Json]:
    """A script may also print a result under a name, as `Promise.allSettled` gives it."""
    value = decoded(text)
    outer = objects(value) or [part(value)]
    items = (each for item in outer for each in (item, *objects(list(item.values()))))
    return [
        item for item in items if "output" in item and not item.keys().isdisjoint(_CHUNK_FIELDS)
    ]
