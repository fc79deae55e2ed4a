"""`failure` events: what an agent says went wrong, in its own words."""

from thrice.pipeline.detection.classify import FINGERPRINT_VERSION
from thrice.pipeline.detection.titles import title_of
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.record import Record
from thrice.pipeline.parsing.normalize import mask_volatile
from thrice.pipeline.safety.screen import is_own_text
from thrice.producers.events import Event, cut

MAX_FIELD = 2000
MAX_TITLE = 200


def report_fingerprint(type: str, cause: str) -> str:
    """The fingerprint of a reported cause. Numbers are kept, as they matter in "needs Node 20"."""
    words = mask_volatile(cut(cause, MAX_FIELD)).lower().split()
    return digest(FINGERPRINT_VERSION, "report", type, " ".join(words).rstrip("."))


def reported(event: Event, goal: str) -> list[Record]:
    type, cause = event["type"], event["cause"].strip()
    if is_own_text(cause) and cause.startswith("[thrice]"):
        return []
    id = digest(event["project"], event["id"], type)
    record = Record(
        id=id,
        event=event["id"],
        project=event["project"],
        episode=event.get("episode"),
        time=event["time"],
        type=type,
        title=(event.get("title", "").strip() or title_of(cause))[:MAX_TITLE],
        situation=cut(event.get("situation", ""), MAX_FIELD),
        cause=cut(cause, MAX_FIELD),
        lesson=cut(event.get("lesson", "").strip(), MAX_FIELD),
        fingerprint=report_fingerprint(type, cause),
        run=id,
        source="report",
        goal=goal,
    )
    return [record]
