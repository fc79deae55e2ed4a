"""Streams the files' events in batches, and keeps count."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from thrice.producers.events import Event
from thrice.producers.readers import Refusal, UnknownFormat, read
from thrice.producers.readers.files import Source
from thrice.workers.cli.importer.sources import Skipped
from thrice.workers.cli.output import remark

BATCH = 500
MAX_REMARKS = 10


@dataclass
class Reading:
    formats: Counter[str] = field(default_factory=Counter)
    episodes: set[int] = field(default_factory=set)
    events: int = 0
    refused: int = 0
    skipped: int = 0
    skipped_by_reason: Counter[str] = field(default_factory=Counter)
    has_fault: bool = False

    def skip(self, file: Skipped) -> None:
        self.skipped += 1
        self.skipped_by_reason[file.reason.partition(" (")[0]] += 1  # without its particulars
        self.has_fault |= file.is_fault
        if self.skipped <= MAX_REMARKS or file.is_fault:
            remark(f"Skipped {file.path}: {file.reason}")

    def batches(
        self, sources: list[Source], projects: Mapping[Path, str], advance: Callable[..., None]
    ) -> Iterator[list[Event]]:
        """Yield the files' events in batches. An event with no project gets its file's."""
        batch: list[Event] = []
        for source in sources:
            for event in self._events(source, projects[source.path]):
                batch.append(event)
                if len(batch) == BATCH:
                    advance(description=f"Reading, {self.events:,} events")
                    yield batch
                    batch = []
            advance(advance=1)
        yield batch

    def _events(self, source: Source, project: str) -> Iterator[Event]:
        refused_before, began = self.refused, time.time()
        try:
            for item in read(source.path):
                if isinstance(item, Refusal):
                    self.refused += 1
                    self.has_fault |= not source.is_foreign
                    if self.refused - refused_before <= MAX_REMARKS or not source.is_foreign:
                        remark(f"{source.path}, line {item.line}: {item.reason}")
                    continue
                item.setdefault("project", project)
                if item["time"] >= began:  # it had none, and was given the present
                    item["undated"] = True
                self.events += 1
                if episode := item.get("episode"):
                    self.episodes.add(hash((item["project"], episode)))
                yield item
        except (UnknownFormat, OSError) as error:
            self.skip(Skipped(source.path, str(error), True))
        else:
            self.formats[source.format] += 1
