"""Deleting the archive's oldest episodes, except for the evidence of rules."""

from collections.abc import Collection

from msgspec import json

from thrice.pipeline.stores.archive.database import Database

_AMONG = "IN (SELECT value FROM json_each(?2))"
_OF_EPISODES = f"project = ?1 AND episode {_AMONG}"
_NOT_EVIDENCE = "fingerprint NOT IN (SELECT value FROM json_each(?3))"
_NOT_A_SEED = "(inferred OR NOT seed)"


class Expiry:
    def __init__(self, database: Database) -> None:
        self._database = database

    def oldest(self, before: float, limit: int) -> list[tuple[str, str, float]]:
        """The oldest episodes: each one's project, name, and when its last event was archived."""
        query = """SELECT project, episode, heard FROM episodes
            WHERE NOT expired AND heard < ? ORDER BY heard LIMIT ?"""
        return self._database.rows(query, before, limit)

    def oldest_loose(self, before: float, limit: int) -> list[tuple[str, int, float]]:
        """As `oldest`, for chunks of events that have no episode, each given by its number."""
        query = """SELECT project, seq, heard FROM chunks
            WHERE episode = '' AND heard < ? ORDER BY heard LIMIT ?"""
        return self._database.rows(query, before, limit)

    def spared(self, project: str) -> set[str]:
        """The episodes that are past retention, but were kept as a rule's evidence."""
        query = "SELECT episode FROM episodes WHERE project = ? AND expired"
        return {name for (name,) in self._database.rows(query, project)}

    def evidence(self, project: str, fingerprints: list[str], limit: int) -> set[str]:
        """The newest episodes that have a record with one of the fingerprints."""
        query = f"""SELECT episode FROM records INDEXED BY records_by_fingerprint
            WHERE project = ?1 AND fingerprint {_AMONG} AND episode NOT NULL
            GROUP BY episode ORDER BY max(seq) DESC LIMIT ?3"""
        return {name for (name,) in self._database.rows(query, project, _list(fingerprints), limit)}

    def examples(self, project: str, episodes: Collection[str]) -> dict[str, str]:
        """The ids of the episodes' attempts, except seeds, each with its example's task or ''."""
        query = f"""SELECT id, coalesce((SELECT task FROM examples e
            WHERE e.project = a.project AND e.id = a.id), '')
            FROM attempts a INDEXED BY attempts_by_episode WHERE {_OF_EPISODES} AND {_NOT_A_SEED}"""
        return dict(self._database.rows(query, project, _list(episodes)))

    def delete(
        self, project: str, episodes: set[str], evidence: set[str], ruled: list[str], turns: int
    ) -> set[str]:
        """Delete episodes, and return the fingerprints that lost records.

        Episodes in `evidence` keep their events, fingerprints in `ruled` their records, and the
        project its latest `turns`.
        """
        every, gone = (project, _list(episodes)), (project, _list(episodes - evidence))
        with self._database.writing() as writes:
            writes.execute(f"UPDATE episodes SET expired = 1 WHERE {_OF_EPISODES}", every)
            for table in ("embeddings", "retrievals"):
                writes.execute(f"DELETE FROM {table} WHERE {_OF_EPISODES}", every)
            for table in ("chunks", "episodes"):
                writes.execute(f"DELETE FROM {table} WHERE {_OF_EPISODES}", gone)
            writes.execute(
                """DELETE FROM turns WHERE project = ?1 AND seq <= (SELECT seq FROM turns
                WHERE project = ?1 ORDER BY seq DESC LIMIT 1 OFFSET ?2)""",
                (project, turns),
            )
            return self._delete_records(_OF_EPISODES, *every, _list(ruled))

    def delete_loose(
        self, project: str, chunks: list[int], before: float, ruled: list[str]
    ) -> set[str]:
        """As `delete`, for chunks and records that have no episode."""
        with self._database.writing() as writes:
            writes.executemany("DELETE FROM chunks WHERE seq = ?", [(seq,) for seq in chunks])
            where = "project = ?1 AND episode ISNULL AND time <= ?2"
            return self._delete_records(where, project, before, _list(ruled))

    def _delete_records(self, where: str, *args: object) -> set[str]:
        query = f"""DELETE FROM records INDEXED BY records_by_episode
            WHERE {where} AND {_NOT_EVIDENCE} RETURNING fingerprint"""
        return {fingerprint for (fingerprint,) in self._database.rows(query, *args)}


def _list(values: Collection[str]) -> str:
    return json.encode(list(values)).decode()
