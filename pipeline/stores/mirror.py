"""What only Redis knows, copied to the archive and back: rules, settings, folders and tokens."""

from collections.abc import Iterable

from msgspec import json

from thrice.pipeline.model.rule import Rule
from thrice.pipeline.stores import keys
from thrice.pipeline.stores.archive import WHOLE, Archive
from thrice.pipeline.stores.archive.copies import STACK
from thrice.pipeline.stores.connection import Redis
from thrice.pipeline.stores.project import ProjectStore
from thrice.pipeline.stores.tokens import Token

MIRRORED = "mirrored"
"""The mark of a project all of whose rules have been copied, so that changes are enough."""

_CHOSEN = ("settings", "learned_with")
_LEARNED = ("baseline", "remedies")
_HASHES = ("folders", "choices")

Fields = dict[str, bytes]


class Copy:
    """Read from Redis when it is made. It is true if the archive lacks any of it."""

    def __init__(self, store: ProjectStore, archive: Archive, changed: Iterable[str]) -> None:
        self._archive, self._project = archive, store.name
        ids, at = list(changed), store.keys
        self._is_first = not archive.mark(store.name, MIRRORED)
        strings = _CHOSEN + _LEARNED * bool(ids or self._is_first)
        with store.redis.pipeline(transaction=False) as reads:
            reads.mget([getattr(at, name) for name in strings])
            for name in _HASHES:
                reads.hgetall(getattr(at, name))
            if self._is_first:
                reads.hgetall(at.rules)
            elif ids:
                reads.hmget(at.rules, ids)
            values, *hashes = reads.execute()
        now = {"strings": dict(zip(strings, values, strict=True))}
        for name, found in zip(_HASHES + ("rules",) * self._is_first, hashes, strict=False):
            now[name] = dict.fromkeys(archive.copies.get(store.name, name)) | _decoded(found)
        self._changes = {name: self._differing(name, fields) for name, fields in now.items()}
        if ids and not self._is_first:
            self._changes["rules"] = dict(zip(ids, hashes[-1], strict=True))

    def __bool__(self) -> bool:
        return self._is_first or any(self._changes.values())

    def store(self) -> None:
        for name, fields in self._changes.items():
            self._archive.copies.update(self._project, name, fields)
        if self._is_first:
            self._archive.set_mark(self._project, MIRRORED, 1)

    def _differing(self, name: str, fields: dict[str, bytes | None]) -> dict[str, bytes | None]:
        kept = self._archive.copies.get(self._project, name)
        return {field: value for field, value in fields.items() if kept.get(field) != value}


def copy_tokens(redis: Redis, archive: Archive) -> None:
    """Only while the stores agree."""
    if (now := _decoded(redis.hgetall(keys.TOKENS))) != archive.copies.get(STACK, "tokens"):
        archive.copies.replace(STACK, "tokens", now)
        newest = max((json.decode(each, type=Token).created for each in now.values()), default=0)
        archive.set_mark(WHOLE, "token made", max(newest, archive.mark(WHOLE, "token made") or 0))


def restore_tokens(redis: Redis, archive: Archive) -> None:
    """A token that the archive once had and has no more was revoked."""
    kept, newest = archive.copies.get(STACK, "tokens"), archive.mark(WHOLE, "token made") or 0
    for name, data in _decoded(redis.hgetall(keys.TOKENS)).items():
        if name not in kept and json.decode(data, type=Token).created <= newest:
            redis.hdel(keys.TOKENS, name)
    if kept:
        redis.hset(keys.TOKENS, mapping=kept)


def restore_project(store: ProjectStore, archive: Archive) -> int:
    """The archive's copies hold, unless a person has decided since. Return how many rules came."""
    project, at, live = store.name, store.keys, store.rules()
    rules = {
        id: data
        for id, data in archive.copies.get(project, "rules").items()
        if id not in live or _decided(json.decode(data, type=Rule)) >= _decided(live[id])
    }
    hashes = {name: archive.copies.get(project, name) for name in _HASHES} | {"rules": rules}
    with store.redis.pipeline() as writes:
        writes.sadd(keys.PROJECTS, project)
        for name, value in archive.copies.get(project, "strings").items():
            writes.set(getattr(at, name), value)
        for name, fields in hashes.items():
            if fields:
                writes.hset(getattr(at, name), mapping=fields)
        writes.execute()
    return len(rules.keys() - live.keys())


def _decided(rule: Rule) -> float:
    return max((act.time for act in rule.history if act.by != "thrice"), default=0)


def _decoded(fields: dict[bytes, bytes]) -> Fields:
    return {field.decode(errors="replace"): value for field, value in fields.items()}
