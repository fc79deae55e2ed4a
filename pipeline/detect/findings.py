"""What watching an episode yields, besides records."""

from msgspec import Struct

from thrice.pipeline.records.record import Record


class Sequel(Struct, tag="sequel", tag_field="kind", omit_defaults=True):
    """Something that an agent did soon after a failure."""

    fingerprint: str
    run: str


class Sample(Struct, tag="sample", tag_field="kind", omit_defaults=True):
    """What an agent does in the ordinary course of work."""

    run: str


Finding = Record | Sequel | Sample
