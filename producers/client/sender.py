"""Sends a client's events and lookups to the stack. Events that cannot be sent are spooled."""

import logging
import random
import time
from collections.abc import Mapping
from typing import Any

import orjson

from thrice.producers.events import MAX_EVENT_BYTES, BadEvent, Event, clean
from thrice.producers.transport import Unreachable, address, connect, redacted_arguments, spool

_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 5.0
_REPLAY_SECONDS = 0.25

log = logging.getLogger("thrice")


class Sender:
    """No method raises. An error is logged once for each outage."""

    def __init__(self, project: str, url: str | None, token: str | None, timeout: float) -> None:
        self.timeout = timeout
        self.lost = 0
        self._link = connect(url, token, timeout)
        self._spool = spool.folder(address(url), project)
        self._has_spooled = False
        self._pause = 0.0
        self._send_after = 0.0
        self._ask_after = 0.0
        self._ask_failed = False

    @property
    def behind(self) -> bool:
        """Whether events of this client may still be in the spool."""
        return self._has_spooled and spool.pending(self._spool)

    def deliver(self, entries: list[bytes], stamp: int) -> None:
        events = self._clean(entries)
        if events and time.monotonic() >= self._send_after and not spool.pending(self._spool):
            try:
                self._send(events)
                return
            except Exception as error:
                self._back_off(error)
        self._write(events, stamp)
        self.catch_up()

    def keep(self, entries: list[bytes], stamp: int) -> None:
        self._write(self._clean(entries), stamp)

    def catch_up(self) -> None:
        """Send part of the spool, unless the stack was away a moment ago."""
        if time.monotonic() >= self._send_after and self.behind:
            try:
                spool.replay(self._send, self._spool, seconds=_REPLAY_SECONDS)
            except Exception as error:
                self._back_off(error)

    def caught_up(self, deadline: float) -> bool:
        """Wait for the spool to empty, for as long as the stack keeps taking events."""
        while self.behind and self._send_after <= time.monotonic() < deadline:
            self.catch_up()
            time.sleep(0.005)
        return not self.behind

    def call(self, operation: str, args: Mapping[str, object]) -> list[dict[str, Any]]:
        started = time.monotonic()
        if started < self._ask_after:
            return []
        try:
            answer = list(self._link.call(operation, redacted_arguments(args)))
        except Exception as error:
            # A stack that hangs must not cost the agent a whole time-out at each step.
            if time.monotonic() - started > self.timeout * 0.9:
                self._ask_after = time.monotonic() + _LONGEST_PAUSE
            if not self._ask_failed:
                log.warning("thrice: no answer to %s: %s", operation, error)
            self._ask_failed = True
            return []
        self._ask_failed = False
        return answer

    def refuse(self, reason: object) -> None:
        self.lost += 1
        log.warning("thrice: an event was refused: %s", reason)

    def _clean(self, entries: list[bytes]) -> list[Event]:
        events = []
        for entry in entries:
            try:
                event = clean(orjson.loads(entry))
                if len(entry) > MAX_EVENT_BYTES and len(orjson.dumps(event)) > MAX_EVENT_BYTES:
                    raise BadEvent(f"larger than the limit of {MAX_EVENT_BYTES // 2**20} MiB")
                events.append(event)
            except Exception as error:
                self.refuse(error)
        return events

    def _send(self, events: list[Event]) -> None:
        self._link.send(events)
        self._pause = 0.0

    def _write(self, events: list[Event], stamp: int) -> None:
        if not events:
            return
        try:
            spool.write(events, self._spool, stamp)
            self._has_spooled = True
        except OSError as error:
            self.lost += len(events)
            log.error("thrice: %d events could be neither sent nor kept: %s", len(events), error)

    def _back_off(self, error: Exception) -> None:
        if not self._pause:
            log.warning(
                "thrice: events wait in %s until the stack takes them (%s)", self._spool, error
            )
        self._pause = min(max(self._pause * 2, _FIRST_PAUSE), _LONGEST_PAUSE)
        asked = error.retry_after if isinstance(error, Unreachable) else None
        # The jitter keeps a fleet from coming back all at once.
        self._send_after = time.monotonic() + max(asked or 0, self._pause) * random.uniform(1, 1.2)
