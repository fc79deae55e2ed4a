"""The archive's copies of rules, settings, folders and tokens, for refilling a lost Redis."""

from collections.abc import Iterable

from msgspec import json
from msgspec.structs import replace

from thrice.pipeline.model.rule import Rule
from thrice.pipeline.stores.archive import Archive
from thrice.pipeline.stores.archive.copies import STACK
from thrice.pipeline.stores.redis import keys
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.pipeline.stores.sync.pairing import advancing

MIRRORED = "mirrored"
"""Set in the archive once all of a project's rules are copied. Then only changes are copied."""

_CHOSEN = ("settings", "learned_with")
_LEARNED = ("baseline", "remedies")
_HASHES = ("folders", "choices")
_ACCESS = {"tokens": keys.TOKENS, "revoked": keys.REVOKED}
_STATE = ("status", "why", "dismissed", "suggested", "restored")
_DECIDES = {
    **dict.fromkeys(("add", "edit", "approve"), ("text", "edited", "approved", *_STATE)),
    "keep words": ("declined",),
    **dict.fromkeys(("pin", "unpin"), ("pinned",)),
    **dict.fromkeys(("enforce", "stop enforcing"), ("enforced", "requires")),
}
"""The fields of a rule that each action of a person's sets. Any other action sets `_STATE`."""

Fields = dict[str, bytes]


class Copy:
    """What Redis has of a project and the archive lacks, read at construction. False if nothing."""

    def __init__(self, store: ProjectStore, archive: Archive, changed: Iterable[str]) -> None:
        self._archive, self._project = archive, store.name
        ids, at = list(changed), store.keys
        self._is_first = not archive.meta(store.name, MIRRORED)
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
            self._archive.set_meta(self._project, MIRRORED, 1)

    def _differing(self, name: str, fields: dict[str, bytes | None]) -> dict[str, bytes | None]:
        kept = self._archive.copies.get(self._project, name)
        return {field: value for field, value in fields.items() if kept.get(field) != value}


def tokens_differ(redis: Redis, archive: Archive) -> bool:
    return _decoded(redis.hgetall(keys.TOKENS)) != archive.copies.get(STACK, "tokens")


def copy_tokens(redis: Redis, archive: Archive) -> None:
    """Copy the tokens and advance the position, so a fail-over that undoes a revocation shows."""
    now = {name: _decoded(redis.hgetall(key)) for name, key in _ACCESS.items()}
    with advancing(redis, archive):
        for name, fields in now.items():
            archive.copies.replace(STACK, name, fields)


def restore_tokens(redis: Redis, archive: Archive) -> None:
    """Give Redis the tokens of both stores, except those that either knows as revoked."""
    now = {
        name: archive.copies.get(STACK, name) | _decoded(redis.hgetall(key))
        for name, key in _ACCESS.items()
    }
    with redis.pipeline() as writes:
        for name, key in _ACCESS.items():
            if now[name]:
                writes.hset(key, mapping=now[name])
        if now["revoked"]:
            writes.hdel(keys.TOKENS, *now["revoked"])
        writes.execute()


def restore_project(store: ProjectStore, archive: Archive) -> int:
    """Fill Redis from the archive's copies, and return how many rules it gained.

    A decision that a person has made in Redis since the copy is kept.
    """
    project, at, live = store.name, store.keys, store.rules()
    rules = {
        id: json.encode(_joined(json.decode(data, type=Rule), live[id])) if id in live else data
        for id, data in archive.copies.get(project, "rules").items()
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


def _joined(kept: Rule, live: Rule) -> Rule:
    """The archive's rule, with the later decisions that people made on Redis's copy of it."""
    if _decided(kept) >= _decided(live):
        return kept
    later = [act for act in live.history if act.by != "thrice" and act.time > _decided(kept)]
    changed = {field for act in later for field in _DECIDES.get(act.action, _STATE)}
    fields = {field: getattr(live, field) for field in changed}
    revision = max(kept.revision, live.revision) + 1
    return replace(kept, **fields, revision=revision, history=[*kept.history, *later])


def _decided(rule: Rule) -> float:
    """When a person last acted on the rule, or 0."""
    return max((act.time for act in rule.history if act.by != "thrice"), default=0)


def _decoded(fields: dict[bytes, bytes]) -> Fields:
    return {field.decode(errors="replace"): value for field, value in fields.items()}
