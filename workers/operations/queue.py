"""What waits for a person's decision, each with the evidence for and against it."""

from collections import Counter
from typing import TypedDict

from msgspec import json

from thrice.pipeline.model.baseline import Baseline
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.explanation import explained
from thrice.pipeline.safety.screen import risk
from thrice.pipeline.stores.redis import proposals
from thrice.pipeline.stores.redis.proposals import Proposal
from thrice.producers.events import cut
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up
from thrice.workers.operations.audit import stale_in_folders
from thrice.workers.operations.proposals import still_waiting
from thrice.workers.operations.queue_items import Item, Kind, in_order, item, stale_item
from thrice.workers.operations.rules import replaced_by, replacement_warning

QUOTES = 3
OPEN_PROBLEMS = 20
_RECORDS = 30
_KEPT_LINES = "kept lines"
_NEW_WORDS = "new evidence words it differently; agents still get the old words"


class RelearnAdvice(TypedDict):
    why: str
    checked: bool
    """Whether a dry run has put its changes in the queue."""


class Queue(TypedDict):
    items: list[Item]
    counts: dict[Kind, int]
    relearn: RelearnAdvice | None
    kept_lines: list[str]


def queue(keeper: Keeper, project: str, folders: bool = True) -> Queue:
    """Without `folders`, the caller finds the stale lines itself, and leaves out `kept_lines`.

    Only the most frequent open problems are listed, but `counts` has them all.
    """
    catch_up(keeper, project)
    store = keeper.project(project)
    rules = store.rules()
    items = [
        *_rule_items(keeper, project, rules),
        *_problem_items(keeper, project, rules),
        *(_stale_items(keeper, project) if folders else []),
        *_proposal_items(keeper, project, rules),
    ]
    counts = Counter(each["kind"] for each in items)
    if counts["open problem"] == OPEN_PROBLEMS:
        kinds = keeper.archive.browse.kinds(project, "", _decided_patterns(rules))
        counts["open problem"] = sum(n for (_, reason), n in kinds.items() if reason == "no_remedy")
    why = store.why_relearn()
    return {
        "items": in_order(items),
        "counts": counts,
        "relearn": {"why": why, "checked": bool(proposals.read(store).signature)} if why else None,
        "kept_lines": _kept_lines(keeper, project),
    }


def find_item(keeper: Keeper, project: str, kind: Kind, id: str) -> Item | None:
    catch_up(keeper, project)
    rules = keeper.project(project).rules()
    if kind == "stale line":
        items = _stale_items(keeper, project)
    elif kind == "relearn":
        items = _proposal_items(keeper, project, rules)
    elif kind == "open problem":
        items = _problem_items(keeper, project, rules, id[:40])
    else:
        items = _rule_items(keeper, project, rules, id)
    return next((each for each in items if (each["kind"], each["id"]) == (kind, id)), None)


def keep_line(keeper: Keeper, project: str, id: str) -> None:
    """Remember that a person wants a stale line as it is, so that it leaves the queue."""
    with keeper.lock(f"kept lines:{project}"):
        kept = [*_kept_lines(keeper, project)[-999:], id[:40]]
        keeper.archive.set_meta(project, _KEPT_LINES, json.encode(kept))


def _kept_lines(keeper: Keeper, project: str) -> list[str]:
    return json.decode(keeper.archive.meta(project, _KEPT_LINES) or b"[]", type=list[str])


def _rule_items(keeper: Keeper, project: str, rules: dict[str, Rule], id: str = "") -> list[Item]:
    store = keeper.project(project)
    waiting = (r for r in rules.values() if (r.status == "held" or r.proposed) and id in ("", r.id))
    patterns, baseline = store.patterns(rule.pattern for rule in waiting), store.baseline()
    return [_rule_item(keeper, pattern, rules, baseline) for pattern in patterns.values()]


def _problem_items(
    keeper: Keeper, project: str, rules: dict[str, Rule], id: str = ""
) -> list[Item]:
    problems = keeper.archive.browse.patterns(
        project, OPEN_PROBLEMS, reason="no_remedy", words=id, without=_decided_patterns(rules)
    )
    baseline = keeper.project(project).baseline()
    return [_problem_item(keeper, pattern, baseline) for pattern in problems]


def _decided_patterns(rules: dict[str, Rule]) -> list[str]:
    """The patterns that have a rule, or whose rule a person ended."""
    return [id for id, rule in rules.items() if rule.status != "retired" or rule.dismissed]


def _stale_items(keeper: Keeper, project: str) -> list[Item]:
    lines = {line.id: line for _, line in stale_in_folders(keeper, project)}
    kept = _kept_lines(keeper, project)
    return [stale_item(line) for id, line in lines.items() if id not in kept]


def _proposal_items(keeper: Keeper, project: str, rules: dict[str, Rule]) -> list[Item]:
    waiting = still_waiting(keeper.project(project), list(rules.values()))
    return [_proposal_item(each, len(waiting) - 1) for each in waiting]


def _rule_item(
    keeper: Keeper, pattern: Pattern, rules: dict[str, Rule], baseline: Baseline
) -> Item:
    rule = rules[pattern.id]
    kind: Kind = "rewording" if rule.proposed else "suggestion" if rule.suggested else "held rule"
    text, rivals = rule.proposed or rule.text, replaced_by(rule, rules)
    evidence = explained(pattern, baseline)
    evidence["against"] += filter(None, [risk(text)])
    evidence["against"] += (f"rule {each.id} says the opposite: {each.text}" for each in rivals)
    return {
        **item(kind, rule.id, text, rule.count, _NEW_WORDS if rule.proposed else rule.why),
        **evidence,
        "version": rule.version,
        "unit": "conversation" if rule.suggested else "run",
        "quotes": _quotes(keeper, pattern),
        "rule": rule.id,
        "pattern": pattern.id,
        "in_file": rule.in_file,
        "was": rule.text if rule.proposed else None,
        "warning": replacement_warning(rivals) or None,
    }


def _problem_item(keeper: Keeper, pattern: Pattern, baseline: Baseline) -> Item:
    return {
        **item("open problem", pattern.id, pattern.text, pattern.count, pattern.why),
        **explained(pattern, baseline),
        "quotes": _quotes(keeper, pattern),
        "pattern": pattern.id,
    }


def _proposal_item(proposal: Proposal, others: int) -> Item:
    why = proposal.why or f"it is {proposal.change} when the archive is learned again"
    pro, contra = (proposal.evidence.get(side, []) for side in ("for", "against"))
    if proposal.change == "withdrawn":  # evidence for the rule is evidence against the change
        pro, contra = [why, *contra], pro
    more = f"{others} other change{'s' * (others != 1)}"
    warning = f"This learns the whole project again, and so makes the {more} in the queue too."
    return item("relearn", proposal.rule, proposal.text, proposal.count, why) | {
        "version": digest(proposal.change, proposal.text, proposal.version)[:10],
        "for": pro,
        "against": contra,
        "decisions": ["accept", "reject"],
        "rule": proposal.rule if proposal.version else None,
        "change": proposal.change,
        "was": proposal.was or None,
        "warning": warning if others else None,
    }


def _quotes(keeper: Keeper, pattern: Pattern) -> list[str]:
    """Sample quotes from different conversations, in different words where possible."""
    texts = [each.text for each in reversed(pattern.quotes)]
    if not pattern.origin:
        records = keeper.archive.records.of(pattern.project, pattern.fingerprints, _RECORDS)
        for record in {record.run: record for record in reversed(records)}.values():
            call = f"{cut(record.action, 100)} → " if record.action else ""
            texts.append(call + cut(record.cause, 200))
    different = sorted(dict.fromkeys(filter(None, texts)), key=lambda text: len(text) > 120)
    return (different if len(different) > 1 else [each for each in texts if each][:2])[:QUOTES]
