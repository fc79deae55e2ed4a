"""The changes that `relearn` would make, put up for review one by one."""

from typing import TypedDict

from msgspec import convert

from thrice.pipeline.model.errors import Outdated
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.explanation import explained
from thrice.pipeline.stores.redis import proposals
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.pipeline.stores.redis.proposals import Proposal, Proposals
from thrice.workers.context import Keeper
from thrice.workers.operations.relearn import Relearned, learn_again, simulate


class Proposed(TypedDict):
    changes: int


def propose(keeper: Keeper, project: str) -> Proposed:
    """Queue the changes of a dry run, except withdrawals of held rules, which no agent sees."""
    store = keeper.project(project)
    with keeper.lock("pause"):
        signature, rejected = store.learner_signature(), proposals.read(store).rejected
        live = {rule.id: rule for rule in store.rules().values()}
        learned, difference = simulate(keeper, project)
        after = {rule.id: rule for rule in learned.rules().values()}

        no_evidence: dict[str, list[str]] = {}

        def proposal(rule: Rule, **fields: str) -> Proposal:
            pattern = learned.by_id[after[rule.id].pattern] if rule.id in after else None
            return convert(
                {"rule": rule.id, "text": rule.text, "count": rule.count, "why": rule.why}
                | {"version": live[rule.id].version if rule.id in live else ""}
                | {"evidence": explained(pattern, learned.baseline()) if pattern else no_evidence}
                | fields,
                Proposal,
            )

        waiting = [
            *(proposal(new, change="added") for new in difference.added),
            *(proposal(new, change="reworded", was=old.text) for old, new in difference.reworded),
            *(
                proposal(old, change="withdrawn", why=why)
                for old, why in difference.withdrawn
                if old.status == "active"
            ),
        ]
        proposals.write(store, Proposals(signature, waiting, rejected))
    return {"changes": len(waiting)}


def accept(keeper: Keeper, project: str) -> Relearned:
    """Make the proposed changes. If there would now be others, propose them and raise."""
    store = keeper.project(project)
    waiting = still_waiting(store, list(store.rules().values()))
    try:
        return learn_again(keeper, project, {(p.change, p.rule, p.text) for p in waiting})
    except Outdated:
        propose(keeper, project)
        raise


def still_waiting(store: ProjectStore, rules: list[Rule]) -> list[Proposal]:
    """The proposals whose rules have not changed since they were made."""
    versions = {rule.id: rule.version for rule in rules}
    waiting = proposals.read(store).waiting
    return [each for each in waiting if each.version == versions.get(each.rule, "")]


def remove(keeper: Keeper, project: str, rule: str, is_added: bool = False) -> None:
    """Take a proposal out of the queue. With `is_added`, `relearn` adds its rule as rejected."""
    store = keeper.project(project)
    with keeper.lock("pause"):
        found = proposals.read(store)
        found.waiting = [each for each in found.waiting if each.rule != rule]
        found.rejected += [rule] * is_added
        proposals.write(store, found)
