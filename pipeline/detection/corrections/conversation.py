"""Follows a conversation to detect corrections.

Context matters: the same words are a correction after the agent has acted, and a task before.
"""

import re

from msgspec import Struct

from thrice.pipeline.detection.corrections.cues import MIN_WEIGHT
from thrice.pipeline.detection.corrections.lesson import (
    instruction_in,
    is_for_the_moment,
    is_lasting,
)
from thrice.pipeline.detection.corrections.objection import Objection, parse_objection
from thrice.pipeline.detection.corrections.openings import CONCESSION
from thrice.pipeline.detection.corrections.remember import to_remember
from thrice.pipeline.detection.corrections.user_text import user_text
from thrice.pipeline.detection.titles import title_of
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.record import Record
from thrice.producers.events import Event

FINGERPRINT_VERSION = "said-1"
SHORT, MEDIUM, LONG = 160, 260, 350
CONCESSION_WEIGHT = 2


class Conversation(Struct, omit_defaults=True):
    goal: str = ""
    acted: bool = False
    """The agent has done or said something that could be corrected."""
    asked: bool = False
    """The last thing that it did was to ask a question."""
    tool: str = ""
    """The last tool that it used since a person spoke."""
    unanswered: str = ""
    """The fingerprint of a correction to which the agent has not yet reacted."""
    lesson: str = ""
    """The instruction in the person's last message, if that was a correction."""
    doubtful: Record | None = None
    """A weak correction, which is recorded only if the agent's reply admits a fault."""


def detect_corrections(conversation: Conversation, event: Event) -> list[Record]:
    """The corrections that an event reveals. Every event of an episode passes here, in order."""
    kind = event["kind"]
    if kind == "step":
        conversation.acted, conversation.asked = True, False
        conversation.tool, conversation.unanswered = event["tool"], ""
    elif kind == "task":
        conversation.goal = event["goal"][:200]
    elif kind == "message":
        if event["role"] == "assistant":
            return _on_agent_message(conversation, event["text"])
        return _on_person_message(conversation, event)
    return []


def _on_agent_message(conversation: Conversation, text: str) -> list[Record]:
    conversation.acted, conversation.asked = True, "?" in text[-200:]
    conversation.unanswered = ""
    doubtful, conversation.doubtful = conversation.doubtful, None
    return [doubtful] if doubtful and CONCESSION.match(text[:100].replace("’", "'")) else []


def _on_person_message(conversation: Conversation, event: Event) -> list[Record]:
    text = user_text(event["text"])
    if not text:
        return []
    said = parse_objection(text)
    weight = said.weight + _circumstances(conversation, event, said, len(text))
    record = None
    if kept := event["role"] == "user" and to_remember(text, conversation.lesson):
        weight = MIN_WEIGHT
    if weight + CONCESSION_WEIGHT >= MIN_WEIGHT:
        record = _record(conversation, event, text, said, kept or "")
        # People stop the agent in order to reword a message and send it again.
        resent = event.get("interrupted") and record.fingerprint == conversation.unanswered
        conversation.unanswered = record.fingerprint
        record = None if resent else record
    conversation.tool, conversation.asked = "", False
    conversation.lesson = record.lesson if record else ""
    conversation.doubtful = record if weight < MIN_WEIGHT else None
    return [record] if record and weight >= MIN_WEIGHT else []


def _circumstances(conversation: Conversation, event: Event, said: Objection, length: int) -> int:
    could_object = said.weight > 0 or event.get("refusal", False)
    weight = int(conversation.acted or (could_object and _stands_alone(conversation, said, length)))
    if event.get("refusal") and not said.accepts and any(each.text for each in said.sentences):
        return weight + MIN_WEIGHT - said.has("new request")
    if event.get("interrupted"):
        weight += 2
    elif said.answers and (conversation.asked or event["role"] == "customer"):
        weight -= 2
    # Long messages are specifications and pasted reviews, where cues turn up by chance.
    return weight - (length > MEDIUM) - (length > LONG) - (length > 2 * LONG)


def _stands_alone(conversation: Conversation, said: Objection, length: int) -> bool:
    """Whether a message counts as a correction although no action of the agent precedes it.

    It does if it is short, and either the episode has no task (so earlier events may be missing) or
    it states a lasting instruction.
    """
    return length <= SHORT and (not conversation.goal or is_lasting(said, instruction_in(said)))


def _record(
    conversation: Conversation, event: Event, text: str, said: Objection, kept: str
) -> Record:
    """The record of a correction. `kept` is any instruction that they asked to have remembered."""
    type_ = "MISUNDERSTAND" if said.has("misunderstood") else "CORRECTION"
    id_ = digest(event["project"], event["id"], type_)
    instruction = kept or instruction_in(said)
    teaches = bool(instruction) and not is_for_the_moment(instruction)
    cause = " ".join(text.split())[:300]
    wording = " ".join(re.findall(r"[\w/+#-]+", (instruction or cause).casefold().replace("'", "")))
    return Record(
        id=id_,
        event=event["id"],
        project=event["project"],
        episode=event.get("episode"),
        time=event["time"],
        type=type_,
        title=title_of(instruction or cause).rstrip("."),
        situation=_situation(conversation, event),
        cause=cause,
        lesson=instruction,
        # A customer's words never count towards a user's rule.
        fingerprint=digest(FINGERPRINT_VERSION, event["role"], wording),
        run=event.get("episode", id_),
        category="mistake" if teaches else "work",
        source="customer" if event["role"] == "customer" else "user",
        tool=conversation.tool,
        goal=conversation.goal,
        lasting=teaches if kept else is_lasting(said, instruction) and len(text) <= LONG,
        to_remember=bool(kept) and teaches,
    )


def _situation(conversation: Conversation, event: Event) -> str:
    if event.get("refusal"):
        return f"The {event['role']} refused a tool call"
    did = "interrupted the agent" if event.get("interrupted") else "replied"
    return f"The {event['role']} {did}" + (
        f" after it used {conversation.tool}" if conversation.tool else ""
    )
