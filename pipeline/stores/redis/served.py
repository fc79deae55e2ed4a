"""How often each rule was handed to an agent by a lookup or a hook."""

from collections.abc import Iterable
from contextlib import suppress

from redis import RedisError

from thrice.pipeline.model.rule import Rule
from thrice.pipeline.stores.redis.project import ProjectStore


def note(store: ProjectStore, rules: Iterable[str | None]) -> None:
    """Count one serving of each rule id. Errors are ignored, so that the advice still goes out."""
    with suppress(RedisError), store.redis.pipeline(transaction=False) as writes:
        for rule in filter(None, rules):
            writes.hincrby(store.keys.served, rule)
        writes.execute()


def counts(store: ProjectStore, rules: Iterable[Rule]) -> dict[str, int]:
    """By rule id, with the servings of the rules that were merged into each."""
    stored = {id.decode(): int(n) for id, n in store.redis.hgetall(store.keys.served).items()}
    return {rule.id: sum(stored.get(id, 0) for id in (rule.id, *rule.absorbed)) for rule in rules}
