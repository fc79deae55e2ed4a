"""What is remembered in order to find fixes. Both structures are bounded."""

from msgspec import Struct

from thrice.pipeline.detect.findings import Sample, Sequel
from thrice.pipeline.records.record import Record


class Evidence(Struct, omit_defaults=True):
    """What agents did around the failures of one fingerprint."""

    def note(self, finding: Record | Sequel) -> None:
        pass


class Background(Struct, omit_defaults=True):
    """What the agents of one project do anyway."""

    def note(self, sample: Sample) -> None:
        pass
