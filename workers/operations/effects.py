"""Whether each active rule works."""

from msgspec import convert

from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.rules.effect.verdict import Effect
from thrice.workers import operations
from thrice.workers.context import Context, Keeper
from thrice.workers.effects import measure


def effects(keeper: Keeper, project: str) -> dict[str, Effect]:
    return measure(keeper, project)


def known_effects(context: Context, project: str) -> dict[str, Effect]:
    """The effects by rule id; empty if the keeper does not answer in time."""
    try:
        found = operations.call(context, "effects", {"project": project})
    except Unavailable:
        return {}
    return convert(found, dict[str, Effect])
