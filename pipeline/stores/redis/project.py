"""One project's keys in Redis. To change its patterns or rules, open a `ProjectTransaction`."""

from collections.abc import Collection, Iterable, Mapping
from itertools import compress, islice
from typing import TypeVar

from msgspec import json, msgpack

from thrice.pipeline.model.baseline import Baseline
from thrice.pipeline.model.chunk import Chunk
from thrice.pipeline.model.findings import Finding
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import LEARNER_VERSION
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Folder, Settings
from thrice.pipeline.settings_merge import GivenSettings
from thrice.pipeline.stores.redis import event_streams, keys, measurements, schedule
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.keys import ProjectKeys
from thrice.producers.environment.masking import TEXT_FIELDS, E, masked_as_set

T = TypeVar("T")

_PATTERN = json.Decoder(Pattern)
_RULE = json.Decoder(Rule)
_FINDINGS = msgpack.Decoder(list[Finding])
_CHUNKS = msgpack.Decoder(list[Chunk])


class ProjectStore:
    def __init__(self, redis: Redis, project: str) -> None:
        self.redis = redis
        self.name = project
        self.keys = ProjectKeys(project)

    def settings(self) -> Settings:
        return json.decode(self.redis.get(self.keys.settings) or b"{}", type=Settings)

    def masked(self, given: E, fields: Collection[str] = TEXT_FIELDS) -> E:
        """Mask personal data in an event or a lookup. Settings are read only if it has any."""
        return masked_as_set(given, lambda: self.settings().mask, fields)

    def baseline(self) -> Baseline:
        return json.decode(self.redis.get(self.keys.baseline) or b"{}", type=Baseline)

    def remedies(self) -> dict[str, str]:
        return json.decode(self.redis.get(self.keys.remedies) or b"{}", type=dict[str, str])

    def runs(self, pattern: str) -> set[str]:
        return {run.decode() for run in self.redis.smembers(self.keys.runs(pattern))}

    def counted(self, runs: Mapping[str, list[str]]) -> set[tuple[str, str]]:
        """Those pairs of a pattern and a run that have been counted already."""
        asked = {id: each for id, each in runs.items() if each}
        with self.redis.pipeline(transaction=False) as reads:
            for id, each in asked.items():
                reads.smismember(self.keys.runs(id), each)
            answers = reads.execute()
        return {
            (id, run)
            for (id, each), known in zip(asked.items(), answers, strict=True)
            for run in compress(each, known)
        }

    def is_new(self) -> bool:
        """Whether nothing has been learned yet."""
        return not self.redis.exists(self.keys.learned_with, self.keys.patterns, self.keys.baseline)

    def learner_signature(self) -> str:
        """The learner's version and the `[detect]` settings, which decide the records."""
        return f"{LEARNER_VERSION}:{digest(json.encode(self.settings().detect).decode())}"

    def why_relearn(self) -> str | None:
        """How the present learner differs from the one that made the patterns, if it does."""
        learned_with = (self.redis.get(self.keys.learned_with) or b"").decode()
        if self.is_new() or learned_with == self.learner_signature():
            return None
        if learned_with.startswith(f"{LEARNER_VERSION}:"):
            return "its [detect] settings have changed"
        return "it was learned by an earlier release"

    def folders(self) -> list[Folder]:
        stored = sorted(self.redis.hgetall(self.keys.folders).items())
        return [json.decode(data, type=Folder) for _, data in stored]

    def choices(self, path: str) -> GivenSettings | None:
        """The settings that were given when a folder was attached."""
        data = self.redis.hget(self.keys.choices, path)
        return json.decode(data, type=GivenSettings) if data else None

    def all_choices(self) -> list[GivenSettings]:
        return [
            json.decode(data, type=GivenSettings) for data in self.redis.hvals(self.keys.choices)
        ]

    def notices(self) -> list[str]:
        """What people should know about the rule files, as of the last write."""
        return json.decode(self.redis.get(self.keys.notices) or b"[]", type=list[str])

    def set_notices(self, notices: list[str]) -> None:
        self.redis.set(self.keys.notices, json.encode(notices))

    def untouched(self) -> list[str]:
        """Those of the notices that say why a file could not be written."""
        return json.decode(self.redis.get(self.keys.untouched) or b"[]", type=list[str])

    def set_untouched(self, reasons: list[str]) -> None:
        self.redis.set(self.keys.untouched, json.encode(reasons))

    def has_data(self) -> bool:
        """Whether it has patterns, rules, or events that wait to be archived."""
        at = self.keys
        return bool(self.redis.exists(at.patterns, at.rules) or self.redis.xlen(at.chunks))

    def resolve(self, fingerprints: Iterable[str]) -> dict[str, str]:
        """The id of the pattern that each fingerprint, or old pattern id, now belongs to."""
        names = list(fingerprints)
        found = self._fields(self.keys.merged, names)
        return {name: found[name].decode() if name in found else name for name in names}

    def patterns(self, ids: Iterable[str]) -> dict[str, Pattern]:
        """Those of the patterns that are in Redis. A cold one is in the archive alone."""
        found = self._fields(self.keys.patterns, list(ids))
        return {id: _PATTERN.decode(data) for id, data in found.items()}

    def rules(self, patterns: Iterable[str] | None = None) -> dict[str, Rule]:
        """Rules by the id of their pattern: those of `patterns`, or all, oldest first."""
        if patterns is None:
            stored = self.redis.hvals(self.keys.rules)
        else:
            stored = [*self._fields(self.keys.rules, list(patterns)).values()]
        rules = sorted(map(_RULE.decode, stored), key=lambda rule: (rule.promoted, rule.id))
        return {rule.pattern: rule for rule in rules}

    def some_pattern_ids(self, limit: int) -> list[str]:
        found = self.redis.hscan_iter(self.keys.patterns, count=limit)
        return [id.decode() for id, _ in islice(found, limit)]

    def minor_count(self) -> int:
        """How many of its patterns in Redis may be evicted."""
        return self.redis.zcard(self.keys.minor)

    def changes(self, limit: int) -> dict[str, bytes]:
        """Some of the patterns whose last change the archive lacks, each with a change counter."""
        found = self.redis.hrandfield(self.keys.changed, limit, withvalues=True) or []
        return dict(zip((id.decode() for id in found[::2]), found[1::2], strict=True))

    def has_changes(self) -> bool:
        return bool(self.redis.exists(self.keys.changed))

    def changed_among(self, ids: list[str]) -> list[str]:
        """Those of the patterns whose last change the archive lacks."""
        return list(self._fields(self.keys.changed, ids))

    def drop_changes(self, changes: Mapping[str, bytes], next_stages: Iterable[str]) -> None:
        """Note that the archive has these changes. A pattern that has changed again stays."""
        with self.redis.pipeline() as writes:
            schedule.drop_unchanged(writes, self.keys.changed, changes)
            schedule.enqueue(writes, self.name, *next_stages)
            writes.execute()

    def uncounted_batches(self) -> int:
        return self.redis.xlen(self.keys.findings)

    def oldest_unarchived_failure(self) -> float | None:
        """When the oldest batch of findings or records that is still in Redis was added."""
        # Findings become records, so reading them first cannot miss a batch that moves meanwhile.
        oldest, _ = measurements.oldest_entries(self.redis, [self.keys.findings, self.keys.records])
        return min((int(id.partition("-")[0]) / 1000 for id in oldest.values()), default=None)

    def findings(self, limit: int) -> tuple[list[Finding], str | None, bool]:
        """The oldest findings that wait to be counted, as `batches` gives them."""
        return self.batches(self.keys.findings, _FINDINGS, limit)

    def chunks(self, limit: int) -> tuple[list[Chunk], str | None, bool]:
        """The oldest chunks of events that wait to be archived, as `batches` gives them."""
        return self.batches(self.keys.chunks, _CHUNKS, limit)

    def drop_chunks(self, until: str, next_stages: Iterable[str]) -> None:
        """Trim the chunks that were archived."""
        # A Redis at its maxmemory refuses MULTI. So the work is enqueued before the chunks go.
        with self.redis.pipeline(transaction=False) as writes:
            schedule.enqueue(writes, self.name, *next_stages)
            writes.xtrim(self.keys.chunks, minid=until, approximate=False).execute()

    def batches(
        self, stream: str, decoder: "msgpack.Decoder[list[T]]", limit: int
    ) -> tuple[list[T], str | None, bool]:
        """The items of a stream's oldest batches, the id to trim it to, and whether it has more."""
        count = event_streams.batch_sizes(self.redis, [stream], limit).get(stream)
        entries = self.redis.xrange(stream, count=count) if count else []
        items = [item for _, fields in entries for item in decoder.decode(fields[b"batch"])]
        until = event_streams.after(entries[-1][0].decode()) if entries else None
        return items, until, bool(entries) and self.redis.xlen(stream) > len(entries)

    def _fields(self, key: str, names: list[str]) -> dict[str, bytes]:
        values = self.redis.hmget(key, names) if names else []
        return {name: value for name, value in zip(names, values, strict=True) if value}


def project_names(redis: Redis) -> list[str]:
    return sorted(name.decode() for name in redis.smembers(keys.PROJECTS))


def projects_with_folder(redis: Redis, path: str) -> list[str]:
    names = project_names(redis)
    with redis.pipeline(transaction=False) as reads:
        for name in names:
            reads.hexists(ProjectKeys(name).folders, path)
        return list(compress(names, reads.execute()))


def cold_projects(redis: Redis, names: list[str]) -> list[str]:
    """Those of the projects that went idle, so that only the archive has their event ids."""
    flags = redis.mget([ProjectKeys(name).cold for name in names]) if names else []
    return list(compress(names, flags))
