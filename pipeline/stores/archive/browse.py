"""Paged lists of the archive, for people. A page starts at a cursor, so late ones are quick too."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct, json

from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Record
from thrice.pipeline.stores.archive.database import Database

_LAST = 2**62
_EPISODE = """SELECT seq, episode, agent, goal, started, ended, events, success, finished,
    (SELECT count(*) FROM records r WHERE r.project = e.project AND r.episode = e.episode)
    FROM episodes e WHERE project = ?"""
_OWN = "x.project = e.project AND x.episode = e.episode"
_INFERRED = f"EXISTS (SELECT 1 FROM attempts x WHERE {_OWN} AND inferred)"
_OUTCOMES = {
    "": "1",
    "success": "success = 1",
    "failure": "success = 0",
    "inferred": f"success ISNULL AND {_INFERRED}",
    "unknown": f"success ISNULL AND NOT {_INFERRED}",
}
_EPISODE_TEXT = f"""episode, agent, goal,
    (SELECT group_concat(json_extract(CAST(data AS TEXT), '$.text'), ' ') FROM turns x
    WHERE {_OWN}),
    (SELECT group_concat(json_extract(CAST(data AS TEXT), '$.cause'), ' ') FROM records x
    WHERE {_OWN})"""
_PATTERN_TEXT = """id, json_extract(CAST(data AS TEXT), '$.text'), (SELECT group_concat(
    json_extract(value, '$.first.title') || ' ' || json_extract(value, '$.first.cause'), ' ')
    FROM json_each(CAST(data AS TEXT), '$.variants'))"""


class EpisodeSummary(Struct):
    seq: int
    episode: str
    agent: str
    goal: str
    started: float
    ended: float
    events: int
    success: bool | None
    finished: bool
    failures: int


class Browse:
    def __init__(self, database: Database) -> None:
        self._database = database

    def patterns(
        self,
        project: str,
        limit: int,
        after: tuple[int, str] | None = None,
        reason: str = "",
        words: str = "",
        type: str = "",
        without: Iterable[str] = (),
    ) -> list[Pattern]:
        """Most frequent first. `after` is the last page's last count and id.

        `reason` is why a pattern has no rule, or `rule` for those that have one. Each of the words
        must be in its id, its lesson, or the title or cause of some variant.
        """
        count, id = after or (_LAST, "")
        conditions = ["project = ?1 AND count <= ?2 AND (count < ?2 OR id > ?3) AND data NOT NULL"]
        conditions.append("id NOT IN (SELECT value FROM json_each(?8))")
        if reason:
            conditions.append("reason IS nullif(?4, 'rule')")
        if type:
            conditions.append("type = ?5")
        if words:
            conditions += [*_quick_tests(words), f"has_words(?6, {_PATTERN_TEXT})"]
        rows = self._database.rows(
            f"SELECT data FROM patterns WHERE {' AND '.join(conditions)} "
            "ORDER BY count DESC, id LIMIT ?7",
            *(project, count, id, reason, type, words, limit, json.encode([*without]).decode()),
        )
        return [json.decode(data, type=Pattern) for (data,) in rows]

    def kinds(self, project: str, words: str, without: Iterable[str]) -> dict[tuple[str, str], int]:
        """How many patterns with the words there are of each type and reason."""
        tests = [*_quick_tests(words), f"has_words(?2, {_PATTERN_TEXT})"] if words else ["?2 = ''"]
        rows = self._database.rows(
            f"""SELECT type, coalesce(reason, 'rule'), count(*) FROM patterns
            WHERE project = ?1 AND type NOT NULL AND id NOT IN (SELECT value FROM json_each(?3))
            AND {" AND ".join(tests)} GROUP BY 1, 2""",
            *(project, words, json.encode([*without]).decode()),
        )
        return {(type, reason): count for type, reason, count in rows}

    def reasons(self, project: str) -> dict[str, int]:
        """The number of patterns for each reason to have no rule; `rule` counts the others."""
        rows = self._database.rows(
            """SELECT reason, count(*) FROM patterns WHERE project = ?1 AND reason NOT NULL
            GROUP BY reason UNION ALL SELECT 'rule', count(*) FROM patterns
            WHERE project = ?1 AND reason ISNULL AND type NOT NULL""",
            project,
        )
        return dict(rows)

    def records(self, project: str, limit: int, after: int | None = None) -> dict[int, Record]:
        """Newest first, by their place in the order of arrival."""
        rows = self._database.rows(
            "SELECT seq, data FROM records WHERE project = ? AND seq < ? ORDER BY seq DESC LIMIT ?",
            *(project, after or _LAST, limit),
        )
        return {seq: json.decode(data, type=Record) for seq, data in rows}

    def records_of(self, project: str, episode: str, events: Iterable[str]) -> list[Record]:
        wanted = set(events)
        rows = self._database.rows(
            "SELECT data FROM records WHERE project = ? AND episode = ?", project, episode
        )
        records = (json.decode(data, type=Record) for (data,) in rows)
        return [record for record in records if record.event in wanted]

    def episodes(
        self,
        project: str,
        limit: int,
        after: tuple[float, int] | None = None,
        words: str = "",
        outcome: str = "",
    ) -> list[EpisodeSummary]:
        """Latest start first. `after` is the last page's last `started` and `seq`."""
        has_words = f"has_words(?2, {_EPISODE_TEXT})" if words.strip() else "1"
        rows = self._database.rows(
            f"{_EPISODE} AND (started, seq) < (?3, ?4) AND {_OUTCOMES[outcome]} AND {has_words} "
            "ORDER BY started DESC, seq DESC LIMIT ?5",
            *(project, words, *(after or (_LAST, 0)), limit),
        )
        return [_summary(*row) for row in rows]

    def episode_ids(self, project: str, prefix: str) -> list[str]:
        rows = self._database.rows(
            """SELECT episode FROM episodes WHERE project = ?1 AND episode >= ?2
            AND substr(episode, 1, length(?2)) = ?2 ORDER BY episode LIMIT 200""",
            project,
            prefix,
        )
        return [id for (id,) in rows]

    def episode(self, project: str, episode: str) -> EpisodeSummary | None:
        rows = self._database.rows(f"{_EPISODE} AND episode = ?", project, episode)
        return _summary(*rows[0]) if rows else None


def _quick_tests(words: str) -> list[str]:
    """SQL conditions that rule out most rows before their JSON is parsed.

    Only words of ASCII letters and digits are used, since they are put into the query's text.
    """
    plain = [word for word in words.split() if word.isascii() and word.isalnum()]
    return [f"CAST(data AS TEXT) LIKE '%{word}%'" for word in plain]


def _summary(*row: Any) -> EpisodeSummary:
    found = EpisodeSummary(*row)
    found.finished = bool(found.finished)
    found.success = None if found.success is None else bool(found.success)
    return found
