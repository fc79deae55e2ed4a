"""Recognises successful read-only steps without parsing them. Most steps are such."""

import re

from thrice.pipeline.parsing import programs
from thrice.producers.events import Event
from thrice.producers.readers.results import VIEWERS

# The commonest of `programs.READERS`. `sed` and `open` only read with some arguments.
_COMMON = "|".join(name for name in (*VIEWERS, "ls", "wc", "sort") if name not in ("sed", "open"))
_READ = (
    rf"(?:{_COMMON}|sed -n|git (?:diff|status|log|show))"
    r"""(?: (?>(?:[^'"\\;&|<>\n]++|'[^']*+'|"(?>(?:[^"\\]++|\\.)*)"|(?<=2)>(?:&1|/dev/null))*))?"""
)
_ONLY_READS = re.compile(rf"(?:cd [^\s;&|]++ && )?{_READ}(?>(?:(?:\|\|?|&&|;|\n) *+{_READ})*)")
_ERROR_PREFIX = re.compile(r"[\w/()-]{1,40}+:(?:\d{1,3}:)? ")


def is_successful_read(event: Event) -> bool:
    """True if the step only read and succeeded. False means that it needs the full check."""
    if event.get("error") or event.get("exit_code") or event.get("status"):
        return False
    tool, given = event["tool"].lower(), event["input"]
    if tool in programs.READ_TOOLS:
        return event.get("error") is False
    line = given.get("command") if isinstance(given, dict) else given
    if (
        "exit_code" not in event
        or not isinstance(line, str)
        or _ERROR_PREFIX.match(event["output"])
    ):
        return False
    return bool(_ONLY_READS.fullmatch(line))
