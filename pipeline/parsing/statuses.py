"""HTTP statuses, as fields of a step or in the words of a client."""

import re

from thrice.pipeline.parsing.calls import Call, route
from thrice.pipeline.parsing.normalize import mask
from thrice.pipeline.parsing.shell import Command, unquoted

_STATUS = re.compile(
    r"(?i:\bhttp(?:/[\d.]{1,3})?(?: ?error| status)?|\bstatus(?:[ _]?code)?|returned error"
    r"|\berror(?: code)?|responded with)[\"':= (]{1,4}([45]\d\d)\b"
    # In `error: 500 rows have no id` it is a count.
    r"(?! (?!(?:from|for|on|when|while|not|bad|too|errors?)\b"
    r"|unauth|unproc|unavail|internal|serv[ie]|gateway|forbid)[a-z])"
    r"|(?<![\w.:/-])([45]\d\d):? \(?(?:Client Error|Server Error|Bad Request|Unauthori[sz]ed"
    r"|Forbidden|Not Found|Method Not|Conflict|Unprocessable|Too Many|Internal Server|Bad Gateway"
    r"|Service (?:Temporarily )?Unavailable|Gateway Time)"
)
_REASON_WORDS = 4
_ADDRESS = re.compile(r"https?://(?:[^\s/@]{1,200}@)?([\w.:-]{1,200})([^\s?#'\"`)]{0,200})")


def status_in(lines: list[str]) -> int | None:
    for line in lines:
        if ("4" in line or "5" in line) and (match := _STATUS.search(line)):
            return int(match[1] or match[2])
    return None


def requested(call: Call) -> str:
    """The route that a request asks for, or that a client's command is given."""
    if call.kind == "http":
        return call.shape()
    command = call.main()
    return route_of(command) if command else ""


def route_of(command: Command) -> str:
    routes = (unquoted(word) for word in command.operands)
    return next((route(word) for word in routes if word.count("/") > 1 and " " not in word), "")


def request_identity(status: int, template: str, call: Call) -> tuple[str, ...]:
    """What identifies an HTTP error: the host for outages and authentication, else the reason or
    the route.
    """
    address = _ADDRESS.search(template) or _ADDRESS.search(call.action[:2000])
    whole_host = status >= 500 or status in (401, 407, 408, 429)
    if address and whole_host:
        return ("status", str(status), address[1])
    explained = status not in (404, 405, 410) and template.count(" ") >= _REASON_WORDS
    if whole_host or explained:
        return ("status", str(status), template)
    place = route(address[0]) if address else requested(call)
    return ("status", str(status), mask(place), template)
