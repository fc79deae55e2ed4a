"""Layer 3: listing rules."""

from typing import Any

from thrice.pipeline.rules.rule import Rule
from thrice.workers.context import Context


def rules(context: Context, project: str) -> list[dict[str, Any]]:
    return [rule_view(rule) for rule in context.project(project).rules().values()]


def rule_view(rule: Rule) -> dict[str, Any]:
    names = ("id", "pattern", "project", "type", "text", "count", "status", "why", "in_file")
    return {name: getattr(rule, name) for name in names} | {"effect": None}
