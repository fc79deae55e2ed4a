"""Logs go to standard error: in columns on a terminal, else one JSON object a line."""

import logging
import os
import sys
from contextlib import suppress

import structlog
from structlog.typing import Processor

from thrice.workers import stack_settings


class _Lines:
    """Writes each line in one piece. With the disk full, a line is lost and the work goes on."""

    def info(self, line: str) -> None:
        with suppress(OSError):
            os.write(2, f"{line}\n".encode(errors="backslashreplace"))

    debug = warning = error = exception = critical = info


def configure(role: str, default_level: str = "info") -> None:
    """Every process calls this first, so wrong stack settings raise `InvalidRequest` here."""
    if (level := stack_settings.current().log_level) is None:
        level = logging.getLevelNamesMapping()[default_level.upper()]

    def add_role(
        _: object, __: str, entry: structlog.typing.EventDict
    ) -> structlog.typing.EventDict:
        return {**entry, "role": role}

    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper("iso"),
        add_role,
        # Plain tracebacks: the fuller kinds show variables, which may hold an unredacted event.
        structlog.processors.format_exc_info,
    ]
    render: Processor = structlog.processors.JSONRenderer()
    if sys.stderr.isatty():
        render = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    structlog.configure(
        [*shared, render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Lines(),
    )
    logging.captureWarnings(True)
    libraries = logging.StreamHandler()
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=render, foreign_pre_chain=shared)
    )
    logging.basicConfig(handlers=[libraries], level=max(level, logging.WARNING), force=True)
