"""Queries about when episodes ran and failures happened, for verdicts and reports.

Long results come as one row of JSON, because fetching each row waits for the interpreter lock.
"""

import time

import numpy as np
from msgspec import json
from numpy.typing import NDArray

from thrice.pipeline.reports.periodic import Activity
from thrice.pipeline.rules.effect.timeline import Timeline
from thrice.pipeline.stores.archive.database import Database

IDLE_SECONDS = 3600
"""An episode that sends no outcome is over when it has been silent for this long."""

_OF_FINGERPRINTS = "r.project = ?1 AND r.fingerprint IN (SELECT value FROM json_each(?2))"


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def timeline(self, project: str, settled: float) -> Timeline:
        """When each episode began, and whether it is still running.

        One archived after `settled` may still lack its records, so it counts as running. A
        conversation that was only opened and closed is left out. An imported episode with no times
        cannot have seen any rule, so it comes first.
        """
        [(ids, microseconds, running)] = self._database.rows(
            """SELECT json_group_array(seq),
            json_group_array(iif(undated, 0, CAST(started * 1e6 AS INTEGER))),
            json_group_array(heard >= ? OR (NOT finished AND heard > ?))
            FROM episodes WHERE project = ? AND events > outcomes AND NOT expired""",
            *(settled, time.time() - IDLE_SECONDS, project),
        )
        return Timeline(_numbers(ids), _numbers(microseconds) / 1e6, _numbers(running) == 1)

    def hits(self, project: str, fingerprints: list[str]) -> list[int]:
        """The timeline's ids of the episodes with any of the fingerprints."""
        [(ids,)] = self._database.rows(
            f"""SELECT json_group_array(e.seq)
            FROM records r CROSS JOIN episodes e USING (project, episode)
            WHERE {_OF_FINGERPRINTS}""",
            project,
            json.encode(fingerprints).decode(),
        )
        return json.decode(ids, type=list[int])

    def loose(self, project: str, fingerprints: list[str], since: float) -> int:
        """How many records with these fingerprints, since that time, have no episode."""
        [(count,)] = self._database.rows(
            f"""SELECT count(*) FROM records r INDEXED BY records_by_fingerprint
            WHERE {_OF_FINGERPRINTS} AND episode ISNULL AND time > ?3""",
            project,
            json.encode(fingerprints).decode(),
            since,
        )
        return int(count)

    def activity(self, project: str, since: float, until: float) -> Activity:
        [(episodes, succeeded, failed)] = self._database.rows(
            """SELECT count(*), count(nullif(success, 0)), count(nullif(success, 1))
            FROM episodes WHERE project = ? AND started > ? AND started <= ?""",
            *(project, since, until),
        )
        return Activity(
            episodes, succeeded, failed, self._records_by("type", project, since, until)
        )

    def fingerprints(self, project: str, since: float, until: float) -> dict[str, int]:
        """The period's most frequent fingerprints, each with its number of records."""
        return self._records_by("fingerprint", project, since, until)

    def successes(self, project: str, until: float, limit: int) -> dict[str, str]:
        """The newest successful episodes, each with its goal."""
        rows = self._database.rows(
            """SELECT episode, goal FROM episodes WHERE project = ? AND started <= ? AND success
            ORDER BY started DESC, seq DESC LIMIT ?""",
            *(project, until, limit),
        )
        return dict(rows)

    def _records_by(self, column: str, project: str, since: float, until: float) -> dict[str, int]:
        rows = self._database.rows(
            f"""SELECT {column}, count(*) FROM records WHERE project = ? AND time > ? AND time <= ?
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1000""",
            *(project, since, until),
        )
        return dict(rows)


def _numbers(array: str) -> NDArray[np.int64]:
    return np.array(json.decode(array), np.int64)
