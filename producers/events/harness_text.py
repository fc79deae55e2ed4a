"""Tells what people and tools said from what an agent's harness wrote in their name.

Hooks import this module, so it needs only the standard library.
"""

import os
import re

from thrice.producers.events import BadEvent

INTERRUPTS = ("[Request interrupted by user", "<turn_aborted>")

_NOTICES = (
    *INTERRUPTS,
    "[SYSTEM NOTIFICATION",
    "# AGENTS.md instructions",
    "# CLAUDE.md instructions",
    "Base directory for this skill:",
    "Caveat: The messages below were generated",
    "Operation stopped by hook",
    "The user wants to clarify these questions",
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec",
)
# Harnesses name their tags with a dash or an underscore, which the tags of HTML never have.
_OPENING_TAG = r"\s*+<([a-z]++[-_][\w-]{1,60}+|tick|goal|skill|INSTRUCTIONS)(?: [^<>]{0,999}+)?>"
_ASIDES = (
    "system-reminder",
    "system_reminder",
    "task-notification",
    "environment_context",
    "user_instructions",
    "hook_context",
)
_INSTRUCTION_FILE = r"Contents of [^\n]{0,999}?(?:AGENTS|CLAUDE)[\w.]{0,20}\.md"
_HOOK_NOTICE = r"[\w: ]{1,30} hook (?:feedback|error):"
_AROUND_A_PROMPT = ("user_query", "user_message", "user_input")
_ATTACHED = ("# Context from my IDE setup", "# Files mentioned by the user", "## My request")
_REQUEST_HEADING = r"(?m)^## My request(?: for Codex)?:"

_REFUSED = (
    "The user doesn't want to",
    "exec command rejected by user",
    "patch rejected by user",
    "The user rejected this tool call",
    "The user rejected permission to use",
    "The user dismissed this question",
)
_BEFORE_REASON = r"the user said:|reason for the rejection:|User feedback:|the following feedback:"
_BY_HOOK = (
    r"PreToolUse:\S{1,200}+ hook (?:blocking )?error:?(?: \[[^\]]{0,500}\]:)?"
    r"|(?:Command|Tool call) blocked by PreToolUse hook:?"
    r"|Hook PreToolUse:\S{1,200}+ denied this tool"
    r"|Denied by preToolUse hook(?: from \"[^\"]{0,500}\")?:?"
    r"|Tool execution (?:blocked:|denied by policy\.?)"
    r"|The user has specified a rule which prevents you[^\n]*+"
)
_NEVER_RAN = (
    _BY_HOOK,
    r"Sibling tool call errored",
    r"Cancelled: parallel tool call",
    r"Permission for this (?:tool use|action) (?:was|has been) denied",
    r"Permission to use [\s\S]{1,9999}? has been denied",
    r"Claude requested permissions to",
    r"This (?:Bash )?command (?:requires approval|contains multiple operations)",
    r"\[thrice\] This project enforces",
    r"Permission denied and could not request permission",
    r"\[Operation Cancelled\]",
    r"Tool execution aborted",
    r"Interrupted by user",
    r"aborted(?: by user|\s*$)",
    r"Wall time: [\d.]{1,12} seconds\naborted by user",
)
# Other harnesses' wordings, in lower case. A successful call's output may well hold one.
_MENTIONS_NOT_RUN = (
    r"user (?:doesn't|does not) want to|tool (?:use|call) was (?:rejected|cancell?ed|denied)"
    r"|sibling tool call|interrupted by (?:the )?user|requires approval|haven't granted it"
    r"|(?:rejected|aborted|cancell?ed|denied|declined|skipped) by (?:the )?user"
    r"|user (?:rejected|denied|declined|cancell?ed|aborted) (?:the|this|permission|tool|exec)"
    r"|permission to use \S+ .{0,200}has been denied|cancell?ed: parallel tool call"
    r"|^(?:tool call |operation )?(?:cancell?ed|aborted|interrupted)\.?$"
)
_BY_HARNESS = ("<tool_use_error>Blocked", "Blocked: ")


def typed_text(text: str) -> str:
    """The part of a prompt that a person typed; empty if there is none."""
    if text.lstrip().startswith(_ATTACHED) or "\n## My request" in text:
        text = "".join(re.split(_REQUEST_HEADING, text.lstrip(), maxsplit=1)[1:])
    start = 0
    opening = re.compile(_OPENING_TAG)
    while tag := opening.match(text, start):
        closing = f"</{tag[1]}>"
        end = text.find(closing, tag.end())
        # What follows a notification or a slash command is more of the same, not the person.
        if end < 0 or tag[1].endswith(("notification", "-message")) or tag[1] == "command-name":
            return ""
        if tag[1] in _AROUND_A_PROMPT:
            return text[tag.end() : end].strip()
        start = end + len(closing)
    text = without_asides(text[start:]).strip()
    is_notice = text.startswith(_NOTICES) or re.match(f"{_INSTRUCTION_FILE}|{_HOOK_NOTICE}", text)
    return "" if is_notice else text


def without_asides(text: str) -> str:
    """Text without the reminders that a harness slips into prompts and tool results."""
    for name in _ASIDES:
        if f"<{name}>" in text:
            first, *rest = text.split(f"<{name}>")
            text = first + "".join(part.partition(f"</{name}>")[2] for part in rest)
    return text


def never_ran(result: str, *, loosely: bool = False) -> bool:
    """Whether a result only says that the call was refused or cancelled.

    With `loosely`, a phrase anywhere near the start is enough. Use that only on a call that failed.
    """
    if loosely and re.search(_MENTIONS_NOT_RUN, result.strip()[:300].lower()):
        return True
    result = result.lstrip().removeprefix("<tool_use_error>")
    return result.startswith(_REFUSED + INTERRUPTS) or bool(re.match("|".join(_NEVER_RAN), result))


def is_denied(result: str) -> bool:
    """Whether a hook or the harness itself, and not a person, denied the call."""
    return result.startswith(_BY_HARNESS) or hook_refusal(result) is not None


def hook_refusal(result: str) -> str | None:
    """What a hook said as it denied a call: maybe nothing. None if no hook denied it."""
    result = result.lstrip().removeprefix("<tool_use_error>")
    denial = re.match(_BY_HOOK, result)
    return result[denial.end() :].strip() if denial else None


def refusal_reason(result: str) -> str | None:
    """What a person said while refusing a call: maybe nothing. None if nobody refused it."""
    if not result.lstrip().startswith(_REFUSED):
        return None
    said = re.split(_BEFORE_REASON, result, maxsplit=1)[1:]
    return typed_text("".join(said).partition("\n\nNote: The user")[0])


def user_role(chosen: str | None = None) -> str:
    """The role of an application's "user", who may be anyone: `customer` unless set otherwise."""
    role = chosen or os.environ.get("THRICE_USER_ROLE", "").strip().lower() or "customer"
    if role not in ("user", "customer"):
        raise BadEvent(f"the user's role (THRICE_USER_ROLE) is user or customer, not {role!r}")
    return role
