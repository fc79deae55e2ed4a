"""The archive's records."""

import math
from collections.abc import Iterable

from msgspec import json

from thrice.pipeline.grouping.counting import CountedRecord
from thrice.pipeline.model.record import Record, Totals
from thrice.pipeline.stores.archive.database import Database

_RECORD = json.Decoder(Record)
_IN_LIST = "IN (SELECT value FROM json_each(?))"


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, tallied: Iterable[CountedRecord]) -> None:
        with self._database.writing() as writes:
            writes.executemany(
                "INSERT OR IGNORE INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                map(row_of, tallied),
            )

    def after(self, project: str, seq: int, limit: int) -> dict[int, CountedRecord]:
        """The records that arrived after number `seq`, by their numbers."""
        return self._select(project, "seq > ? ORDER BY seq LIMIT ?", seq, limit)

    def with_ids(self, project: str, ids: list[str]) -> list[CountedRecord]:
        return list(self._select(project, f"id {_IN_LIST} ORDER BY +seq", _list(ids)).values())

    def of(self, project: str, fingerprints: list[str], limit: int = -1) -> list[Record]:
        """The newest records of some fingerprints, oldest first."""
        where = f"fingerprint {_IN_LIST} ORDER BY +seq DESC LIMIT ?"
        found = self._select(project, where, _list(fingerprints), limit)
        return [item.record for item in reversed(found.values())]

    def latest(
        self,
        project: str,
        fingerprints: list[str],
        limit: int,
        after: tuple[float, int] | None = None,
    ) -> dict[tuple[float, int], Record]:
        """Latest first, by time of event and not of arrival. Keys are cursors for `after`."""
        rows = self._database.rows(
            f"""SELECT time, seq, data FROM records WHERE seq IN (
            SELECT seq FROM records INDEXED BY records_by_fingerprint
            WHERE project = ? AND fingerprint {_IN_LIST} AND (time, seq) < (?, ?)
            ORDER BY time DESC, seq DESC LIMIT ?) ORDER BY time DESC, seq DESC""",
            *(project, _list(fingerprints), *(after or (math.inf, 0)), limit),
        )
        return {(time, seq): _RECORD.decode(data) for time, seq, data in rows}

    def count_of(self, project: str, fingerprints: list[str]) -> int:
        query = f"SELECT count(*) FROM records WHERE project = ? AND fingerprint {_IN_LIST}"
        return int(self._database.rows(query, project, _list(fingerprints))[0][0])

    def count(self, project: str) -> int:
        [(count,)] = self._database.rows("SELECT count(*) FROM records WHERE project = ?", project)
        return int(count)

    def totals(self, project: str, earlier: Totals) -> Totals:
        """Add to `earlier` the records that have arrived since it was computed."""
        totals = Totals(earlier.place, earlier.newest, dict(earlier.by_type))
        for type, count, place, newest in self._database.rows(
            """SELECT type, count(*), max(seq), max(time) FROM records INDEXED BY records_in_order
            WHERE project = ? AND seq > ? GROUP BY type""",
            *(project, earlier.place),
        ):
            totals.by_type[type] = totals.by_type.get(type, 0) + count
            totals.place, totals.newest = max(totals.place, place), max(totals.newest, newest)
        return totals

    def _select(self, project: str, where: str, *args: object) -> dict[int, CountedRecord]:
        query = f"SELECT seq, data, occurrence, new_run FROM records WHERE project = ? AND {where}"
        return {
            seq: CountedRecord(_RECORD.decode(data), occurrence, bool(new_run))
            for seq, data, occurrence, new_run in self._database.rows(query, project, *args)
        }


def row_of(item: CountedRecord) -> tuple[object, ...]:
    r = item.record
    facts = (r.project, r.id, r.fingerprint, r.run, r.episode, r.type, r.time)
    return (*facts, item.occurrence, item.new_run, json.encode(r))


def _list(values: list[str]) -> str:
    return json.encode(values).decode()
