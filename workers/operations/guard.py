"""Layer 4: what applies to a task, a command about to run, or an error just seen."""

from typing import Any

from thrice.workers.context import Keeper
from thrice.workers.jobs.group import guardrails


def guard(
    keeper: Keeper,
    project: str,
    task: str = "",
    action: str = "",
    error: str = "",
    episode: str = "",
) -> list[dict[str, Any]]:
    vector = keeper.embedder.embed(" ".join((task, action, error)).strip())
    hits = keeper.vectors.search(guardrails(keeper), project, "text", vector, 5, min_score=0.4)
    names = ("pattern", "rule", "text", "count")
    return [{name: hit.payload[name] for name in names} | {"score": hit.score} for hit in hits]
