"""What a record, or another pattern, adds to a pattern."""

from msgspec import Struct

from thrice.pipeline.model.pattern import Pattern, Variant
from thrice.pipeline.model.record import LEARNER_VERSION, Record


class CountedRecord(Struct, array_like=True):
    """A record, with its occurrence number in its pattern and whether its run is a new one."""

    record: Record
    occurrence: int
    new_run: bool


def new_pattern(record: Record) -> Pattern:
    """The pattern of a fingerprint not seen before, with nothing counted yet."""
    variant = Variant(first=record, first_seen=record.time, last_seen=record.time)
    return Pattern(
        id=record.fingerprint, project=record.project, variants=[variant], version=LEARNER_VERSION
    )


def variant_of(pattern: Pattern, fingerprint: str) -> Variant:
    return next(variant for variant in pattern.variants if variant.fingerprint == fingerprint)


def add_record(pattern: Pattern, record: Record, new_run: bool) -> CountedRecord:
    variant = variant_of(pattern, record.fingerprint)
    variant.occurrences += 1
    variant.first_seen = min(variant.first_seen, record.time)
    variant.last_seen = max(variant.last_seen, record.time)
    variant.evidence.add_record(record)
    pattern.runs += new_run
    pattern.accepted |= record.to_remember
    pattern.version = LEARNER_VERSION
    return CountedRecord(record, pattern.occurrences, new_run)


def join_patterns(older: Pattern, newer: Pattern, why: str) -> Pattern:
    """The older pattern, with the newer's variants and what people decided about either."""
    newer.variants[0].joined = why
    older.variants += newer.variants
    older.version = max(older.version, newer.version)
    older.ignored |= newer.ignored
    older.suggested |= newer.suggested
    older.accepted |= newer.accepted
    older.apart = sorted({*older.apart, *newer.apart})
    return older
