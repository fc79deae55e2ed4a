"""The stack's settings: its `THRICE_*` variables, read and checked once, when a process starts.

A project's settings are in `config`. What agents' side reads too, such as `THRICE_HOME` and
`THRICE_REDIS_URL`, is in `producers.environment.paths`, which hooks can import. The language
model's address and key are read by `ChatModel.from_environment`, which agents use too.
"""

import logging
import math
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from thrice.pipeline.model.errors import InvalidRequest
from thrice.producers.transport import MAX_BACKLOG


class Retention(NamedTuple):
    days: float
    megabytes: float
    idle_hours: float
    """How long a project may go without events before it is evicted from Redis."""


@dataclass(frozen=True, kw_only=True)
class StackSettings:
    log_level: int | None
    """None leaves it to the kind of process."""
    pulse_file: str

    host: str
    port: str
    """Checked only by the service: Kubernetes may set this variable to a URL in any other pod."""
    public_url: str
    require_token: bool

    max_backlog: int
    max_rate: int
    """Events a second over HTTP, for each project."""
    max_queued_mb: int
    hot_patterns: int
    """How many minor patterns of one project stay in Redis."""
    retention: Retention
    redis_managed: bool

    qdrant_url: str
    """Empty for Qdrant Edge."""
    qdrant_api_key: str = field(repr=False)
    embedding_model: str
    """Empty for the default."""

    has_llm: bool
    llm_daily_calls: int
    llm_timeout: int | None
    """None leaves it to the task."""


@cache
def current() -> StackSettings:
    """This process's settings."""
    return load(os.environ)


def load(environment: Mapping[str, str]) -> StackSettings:
    """Raises `InvalidRequest`, naming the variable, for a wrong value. Empty counts as unset."""
    read = _Variables(environment)
    return StackSettings(
        log_level=read.log_level("THRICE_LOG_LEVEL"),
        pulse_file=read.text("THRICE_PULSE_FILE"),
        host=read.text("THRICE_HOST"),
        port=read.text("THRICE_PORT"),
        public_url=read.text("THRICE_PUBLIC_URL"),
        require_token=read.text("THRICE_REQUIRE_TOKEN").lower() not in ("", "0", "false", "no"),
        max_backlog=read.whole_number("THRICE_MAX_BACKLOG", MAX_BACKLOG),
        max_rate=read.whole_number("THRICE_MAX_RATE", 50_000),
        max_queued_mb=read.whole_number("THRICE_MAX_QUEUED_MB", 512),
        hot_patterns=read.whole_number("THRICE_HOT_PATTERNS", 10_000, least=0),
        retention=Retention(
            days=read.number("THRICE_KEEP_DAYS", math.inf),
            megabytes=read.number("THRICE_KEEP_MB", math.inf),
            idle_hours=read.number("THRICE_IDLE_HOURS", 7 * 24),
        ),
        redis_managed=read.text("THRICE_REDIS_MANAGED") == "1",
        qdrant_url=read.http_url("THRICE_QDRANT_URL"),
        qdrant_api_key=read.text("THRICE_QDRANT_API_KEY"),
        embedding_model=read.text("THRICE_MODEL"),
        has_llm=bool(read.text("THRICE_LLM_MODEL")),
        llm_daily_calls=read.whole_number("THRICE_LLM_DAILY_CALLS", 100),
        llm_timeout=read.whole_number("THRICE_LLM_TIMEOUT", 0) or None,
    )


class _Variables:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment

    def text(self, name: str) -> str:
        return self._environment.get(name, "").strip()

    def whole_number(self, name: str, default: int, least: int = 1) -> int:
        if not (value := self.text(name)):
            return default
        with suppress(ValueError):
            if least <= int(value) < 10**15:
                return int(value)
        raise InvalidRequest(f"{name} must be a whole number of {least} or more, not {value!r}")

    def number(self, name: str, default: float) -> float:
        if not (value := self.text(name)):
            return default
        with suppress(ValueError):
            if float(value) > 0:
                return float(value)
        raise InvalidRequest(f"{name} must be a number above 0, not {value!r}")

    def http_url(self, name: str) -> str:
        if (value := self.text(name)) and not value.startswith(("http://", "https://")):
            raise InvalidRequest(f"{name} must start with http:// or https://")
        return value

    def log_level(self, name: str) -> int | None:
        if not (value := self.text(name)):
            return None
        if (level := logging.getLevelNamesMapping().get(value.upper())) is None:
            raise InvalidRequest(f"{name} must be debug, info, warning or error, not {value!r}")
        return level
