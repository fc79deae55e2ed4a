"""Watching one episode: each event in, records and evidence out."""

from msgspec import Struct, field

from thrice.pipeline.detect.findings import Finding
from thrice.pipeline.detect.lookup import fingerprints
from thrice.pipeline.detect.speech import Conversation, hear
from thrice.pipeline.detect.tables import Tables
from thrice.pipeline.ids import digest
from thrice.pipeline.records.record import Record
from thrice.producers.events import Event


class Episode(Struct, omit_defaults=True):
    goal: str = ""
    conversation: Conversation = field(default_factory=Conversation)


def observe(state: Episode, event: Event, tables: Tables) -> list[Finding]:
    findings: list[Finding] = [*hear(state.conversation, event)]
    if event["kind"] == "task":
        state.goal = event["goal"][:200]
    reported = event["kind"] == "failure"
    if not (reported or event.get("exit_code") or event.get("error")):
        return findings
    error = event.get("error")
    text = event.get("cause") or (error if isinstance(error, str) else event.get("output", ""))
    for fingerprint in fingerprints(text, "", tables):
        kind = event.get("type", "ERROR")
        id_ = digest(event["project"], event["id"], kind)
        cause = text.strip().splitlines()[-1][:300]
        findings.append(
            Record(
                id=id_,
                event=event["id"],
                project=event["project"],
                episode=event.get("episode"),
                time=event["time"],
                type=kind,
                title=event.get("title", cause[:80]),
                cause=cause,
                lesson=event.get("lesson", ""),
                fingerprint=fingerprint,
                run=id_ if reported else event.get("episode", id_),
                source="report" if reported else "tool",
                tool=event.get("tool", ""),
                action=str(event.get("input", ""))[:200],
                goal=state.goal,
            )
        )
    return findings
