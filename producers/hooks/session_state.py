"""What the hook remembers of an episode between calls.

It is a small file, so that it also works while the stack is away.
"""

import fcntl
import hashlib
import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO, TypedDict

from thrice.producers.environment import paths
from thrice.producers.environment.project import worktree
from thrice.producers.events import cut
from thrice.producers.events.ids import command_of
from thrice.producers.hooks.call import HookCall
from thrice.producers.readers.reader import part
from thrice.producers.redact.personal import mask

FORMAT = 1
KEEP_SECONDS = 30 * 86400
_LOCK_TRIES = 40
_STEPS, _KEPT_TEXT, _KEPT_COMMAND = 40, 400, 1000
_COUNTED = 1000
_LOOKS = ("read", "grep", "glob", "view", "read_file", "grep_search", "list_directory")
_RESULT = ("tool", "exit_code", "error", "unsure", "denied")


class SessionState(TypedDict):
    format: int
    folder: str
    """Where the episode began."""
    prompts: dict[str, list[str]]
    """The turns in which each prompt was typed, by the checksum of its words."""
    told: list[str]
    """The patterns and rules that the agent has been given."""
    owed: list[dict[str, str]]
    """Advice found at a moment when the agent could not be given any."""
    guardrails: list[dict[str, str]]
    """The advice for the latest prompt, which is given again after a compaction."""
    counts: dict[str, tuple[int, str, str]]
    """See `nth`: the count, the time of the last call, and its route until another repeats it."""
    read: int
    """How many bytes of the transcript have been read."""
    said: str
    """The checksum of the last reply that was taken from a payload, not from the transcript."""
    steps: list[dict[str, object]]
    """The latest calls and denials in brief, which show whether a required check has passed."""


def folder() -> str:
    return os.path.join(paths.home(), "hooks")


@contextmanager
def session_state(episode: str) -> Iterator[SessionState]:
    """The episode's notes, locked against parallel calls. With no disk, empty ones."""
    state = SessionState(
        format=FORMAT,
        folder="",
        prompts={},
        told=[],
        owed=[],
        guardrails=[],
        counts={},
        read=0,
        said="",
        steps=[],
    )
    with ExitStack() as cleanup:
        file, before = None, b""
        with suppress(OSError, ValueError):
            if episode:
                file = cleanup.enter_context(_locked(episode))
                kept = json.loads(before := file.read())
                if isinstance(kept, dict) and kept.get("format") == FORMAT:
                    state.update(kept)  # type: ignore[typeddict-item]
        yield state
        if file and (after := json.dumps(state).encode()) != before:
            with suppress(OSError):
                os.pwrite(file.fileno(), after, 0)
                file.truncate(len(after))


def nth(state: SessionState, call: HookCall, name: str) -> int:
    """How often the thing of this name has happened in the episode, this call included.

    A hook that is in two settings files is called twice for one moment. The second call has the
    same time or comes by the other route, and gets the same number.
    """
    name, moment = name.removeprefix(call.episode), str(call.payload.get("timestamp") or call.nonce)
    count, last, route = state["counts"].pop(name, (0, "", ""))
    if route and route != call.route:
        route = ""
    elif moment != last:
        count, route = count + 1, call.route
    state["counts"][name] = (count, moment, route)
    if len(state["counts"]) > _COUNTED:
        del state["counts"][next(iter(state["counts"]))]
    return count


def note_step(state: SessionState, step: Mapping[str, object]) -> None:
    """`step` is a clean event, or a denial."""
    given = step.get("input")
    if str(step.get("tool")).lower() in _LOOKS:
        return
    brief = {name: step[name] for name in _RESULT if name in step}
    if (command := command_of(given)) and "denied" not in step:
        output = mask(str(step["output"])[-2 * _KEPT_TEXT :])[-_KEPT_TEXT:]
        brief |= {"input": cut(mask(command), _KEPT_COMMAND), "output": output}
    elif isinstance(path := part(given).get("file_path") or part(given).get("path"), str):
        brief |= {"input": {"file_path": path[:_KEPT_TEXT]}, "cwd": str(worktree(state["folder"]))}
    if isinstance(brief.get("error"), str):
        brief["error"] = True
    if state["steps"][-1:] != [brief] or "denied" in step:
        state["steps"] = [*state["steps"][1 - _STEPS :], brief]


def sweep() -> None:
    """Remove the notes of conversations that are too old to be resumed."""
    oldest = time.time() - KEEP_SECONDS
    with suppress(OSError), os.scandir(folder()) as entries:
        for entry in entries:
            if entry.stat().st_mtime < oldest:
                os.unlink(entry.path)


@contextmanager
def _locked(episode: str) -> Iterator[BinaryIO]:
    for level in (paths.home(), folder()):
        os.makedirs(level, mode=0o700, exist_ok=True)
    name = hashlib.sha256(episode.encode(errors="replace")).hexdigest()[:32]
    descriptor = os.open(os.path.join(folder(), name), os.O_RDWR | os.O_CREAT, 0o600)
    with open(descriptor, "r+b", buffering=0) as file:
        for _ in range(_LOCK_TRIES):
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.005)
        else:
            raise TimeoutError("another call holds the notes")
        yield file
