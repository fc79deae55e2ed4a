"""The changes that a dry run of `relearn` put up for review. A real run deletes them."""

from typing import Literal

from msgspec import Struct, json

from thrice.pipeline.stores.redis.project import ProjectStore


class Proposal(Struct, kw_only=True):
    change: Literal["added", "reworded", "withdrawn"]
    rule: str
    version: str
    """That of the rule when this was proposed; empty if there was no rule."""
    text: str
    was: str = ""
    count: int
    why: str
    evidence: dict[str, list[str]]


class Proposals(Struct):
    signature: str = ""
    """The learner and the settings that proposed them; empty if there was no dry run."""
    waiting: list[Proposal] = []
    rejected: list[str] = []
    """The ids of added rules that a person turned down."""


def read(store: ProjectStore) -> Proposals:
    """The stored proposals, with none waiting if the settings or the learner have changed since."""
    found = json.decode(store.redis.get(store.keys.proposals) or b"{}", type=Proposals)
    is_current = found.signature == store.learner_signature()
    return found if is_current else Proposals(rejected=found.rejected)


def write(store: ProjectStore, proposals: Proposals) -> None:
    store.redis.set(store.keys.proposals, json.encode(proposals))


def drop_waiting(store: ProjectStore) -> None:
    if store.redis.exists(store.keys.proposals):
        write(store, Proposals(rejected=read(store).rejected))
