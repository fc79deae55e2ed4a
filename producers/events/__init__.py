"""What an event is, and the one check that every event passes before it is stored."""

from thrice.producers.events.check import check_project, clean
from thrice.producers.events.event import BARE_TOOL, FAILURE_TYPES, MAX_EVENT_BYTES, BadEvent, Event
from thrice.producers.events.text import GAP, MAX_TEXT, clean_text, cut
from thrice.producers.events.values import MAX_NAME

__all__ = [
    "BARE_TOOL",
    "FAILURE_TYPES",
    "GAP",
    "MAX_EVENT_BYTES",
    "MAX_NAME",
    "MAX_TEXT",
    "BadEvent",
    "Event",
    "check_project",
    "clean",
    "clean_text",
    "cut",
]
