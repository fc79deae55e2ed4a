"""The tool decorator: each call of a function becomes a step."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from subprocess import CalledProcessError, CompletedProcess
from typing import Any

from thrice.producers.client.episode import OPEN, Publish


def observed(function: Callable[..., Any], name: str | None, publish: Publish) -> Any:
    """Wrap `function`. Its result and its exceptions pass through unchanged."""
    tool = name or getattr(function, "__name__", type(function).__name__)

    def report(arguments: object, result: object, failed: bool = False) -> None:
        with suppress(Exception):  # the result is the agent's object, and may do anything
            step = {"kind": "step", "tool": tool, "input": arguments, **_fields(result, failed)}
            episode = OPEN.get()
            publish({**step, "episode": episode and episode.id})

    name_arguments = _namer(function)

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            result = function(*args, **kwargs)
        except Exception as error:
            report(name_arguments(args, kwargs), error, failed=True)
            raise
        report(name_arguments(args, kwargs), result)
        return result

    @wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        try:
            result = await function(*args, **kwargs)
        except Exception as error:
            report(name_arguments(args, kwargs), error, failed=True)
            raise
        report(name_arguments(args, kwargs), result)
        return result

    return call_async if inspect.iscoroutinefunction(function) else call


def _namer(function: Callable[..., Any]) -> Callable[[tuple[Any, ...], dict[str, Any]], object]:
    """A function that maps a call's arguments to their names, by which passwords are redacted."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        signature = inspect.Signature()

    def name(args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        try:
            bound = signature.bind(*args, **kwargs).arguments
        except TypeError:
            return {"args": args, **kwargs}
        return {key: value for key, value in bound.items() if key not in ("self", "cls")}

    return name


def _fields(result: object, failed: bool) -> dict[str, object]:
    if isinstance(result, CompletedProcess | CalledProcessError):
        streams = (result.stdout or "", result.stderr or "")
        output = "".join(s.decode(errors="replace") if isinstance(s, bytes) else s for s in streams)
        return {"output": output, "exit_code": result.returncode}
    fields: dict[str, object] = {"error" if failed else "output": result}
    # The responses of requests and httpx, and the exceptions that carry them.
    status = getattr(getattr(result, "response", result), "status_code", None)
    return fields | {"status": status} if isinstance(status, int) else fields
