"""Calling the real hook, as an agent does."""

import json

from tests.harness import missing_command


def hook(where, payload, agent="claude-code", **options):
    """The reply, or None. `where` is a stack or a project."""
    printed = where.run("hook", agent, input=json.dumps(payload), **options).stdout
    return json.loads(printed) if printed else None


def context(reply):
    return reply["hookSpecificOutput"]["additionalContext"]


def teach(project):
    """Give the project a rule about the missing pytest, and return the rule."""
    project.publish(*(missing_command(f"earlier-{number}") for number in range(3)))
    (rule,) = project.rules()
    return rule
