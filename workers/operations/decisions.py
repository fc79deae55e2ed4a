"""Carrying out a person's decision on an item of the review queue."""

from typing import Literal, TypedDict

from thrice.pipeline.model.errors import InvalidRequest, Outdated
from thrice.pipeline.rules.promotion import REVIEW_MODE
from thrice.producers.events import clean_text
from thrice.workers.context import Keeper
from thrice.workers.operations import audit, patterns, proposals, rule_actions, rule_files
from thrice.workers.operations.queue import find_item, keep_line
from thrice.workers.operations.queue_items import Item, Kind
from thrice.workers.operations.results import ChangedRule, RuleSummary, Warned
from thrice.workers.operations.rule_actions import ApprovedRule
from thrice.workers.operations.rule_changes import outdated
from thrice.workers.operations.rules import find


class Decided(TypedDict):
    done: str
    """What was done, as a sentence."""
    rule: ApprovedRule | ChangedRule | RuleSummary | None
    not_written: str | None


def decide(
    keeper: Keeper,
    project: str,
    kind: Kind,
    id: str,
    decision: Literal["accept", "reject"],
    version: str = "",
    text: str = "",
    ask: bool = False,
    by: str = rule_actions.DEFAULT_ACTOR,
    confined: bool = False,
) -> Decided | Warned:
    """Accept or reject an item. `text` replaces its words; see `rule_actions` for the rest."""
    accepts = decision == "accept"
    with keeper.lock(f"decide:{project}"):
        item = _current_item(keeper, project, kind, id, version)
        if kind == "stale line":
            return _stale_line(keeper, project, item, accepts, text)
        if kind == "open problem":
            return _open_problem(keeper, project, item, accepts, text, ask, by)
        if kind == "relearn" and accepts:
            return _relearn(keeper, project, item, ask, confined)
        if kind == "relearn":
            return _keep_as_it_is(keeper, project, item, by)
        if accepts:
            return _approved(
                rule_actions.approve(keeper, project, id, "", text, item["version"], ask, by)
            )
        new_words = kind == "rewording"
        rule = rule_actions.reject(keeper, project, id, "", item["version"], by, new_words)
        return _done("The old words stay." if new_words else "Rejected. It is retired.", rule)


def _current_item(keeper: Keeper, project: str, kind: Kind, id: str, version: str) -> Item:
    item = find_item(keeper, project, kind, id)
    if item and version in ("", item["version"]):
        return item
    if kind in ("suggestion", "held rule", "rewording"):
        store = keeper.project(project)
        raise outdated(find(store, store.rules(), id))
    raise Outdated(
        f"{kind} {clean_text(id, 60)} has changed or been decided since you read it, "
        "so nothing was done"
    )


def _approved(rule: ApprovedRule | Warned) -> Decided | Warned:
    if "warning" in rule:
        return rule
    retired = (f" Rule {id} said the opposite and is retired." for id in rule["replaced"])
    return _done(f"Rule {rule['id']} is active.{''.join(retired)}", rule)


def _stale_line(keeper: Keeper, project: str, item: Item, accepts: bool, text: str) -> Decided:
    if not accepts:
        keep_line(keeper, project, item["id"])
        return _done("The line stays as it is.")
    if not (text := text or item["replacement"] or ""):
        raise InvalidRequest("no run shows what is right; give the line's new words")
    audit.mend(keeper, project, item["id"], text)
    return _done(f"Changed {item['file']}.")


def _open_problem(
    keeper: Keeper, project: str, item: Item, accepts: bool, text: str, ask: bool, by: str
) -> Decided | Warned:
    if not accepts:
        patterns.ignore(keeper, project, item["id"])
        return _done("Ignored. It is still counted.")
    text = "" if text == item["text"] else text
    promoted = patterns.promote(keeper, project, item["id"], text, ask, by)
    if "warning" in promoted:
        return promoted
    rule = promoted["rule"]
    if not rule:
        raise Outdated(f"pattern {promoted['id']} lost its rule just now")
    # A rule held only for review mode is approved now. Any other reason is shown first.
    if rule["status"] == "held" and rule["why"] != REVIEW_MODE:
        return _done(f"Rule {rule['id']} is held: {rule['why']}.", rule)
    return _approved(rule_actions.approve(keeper, project, rule["id"], by=by))


def _relearn(
    keeper: Keeper, project: str, item: Item, ask: bool, confined: bool
) -> Decided | Warned:
    if confined:
        raise InvalidRequest(
            "learning again pauses every project, so it needs a token for all of them"
        )
    if ask and item["warning"]:
        return {"warning": item["warning"]}
    done = proposals.accept(keeper, project)
    counts = ", ".join(f"{len(done[name])} {name}" for name in ("added", "reworded", "withdrawn"))
    problems = [*rule_files.files(keeper, project)["not_written"], *done["left"]]
    return _done(f"Learned again: {counts}.") | {"not_written": " ".join(problems) or None}


def _keep_as_it_is(keeper: Keeper, project: str, item: Item, by: str) -> Decided:
    """Reject a proposed change. The rule is made a person's own, which `relearn` leaves alone."""
    if item["change"] == "added":
        proposals.remove(keeper, project, item["id"], is_added=True)
        return _done("It will not be added.")
    rule = rule_actions.keep(keeper, project, item["id"], by)
    proposals.remove(keeper, project, item["id"])
    return _done(f"Rule {rule['id']} stays as it is.", rule)


def _done(sentence: str, rule: ChangedRule | RuleSummary | None = None) -> Decided:
    return {"done": sentence, "rule": rule, "not_written": rule["not_written"] if rule else None}
