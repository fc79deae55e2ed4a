"""The `reweigh` stage: after settings change, decide again which patterns get a rule."""

from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up

PAGE = 200


def reevaluate(keeper: Keeper, project: str) -> bool:
    catch_up(keeper, project)
    ids = sorted(keeper.archive.patterns.ids(project))
    for start in range(0, len(ids), PAGE):
        if keeper.stopping.is_set():
            return True
        page = ids[start : start + PAGE]
        with keeper.editing(project, *page) as transaction:
            transaction.learner.update(*transaction.store.patterns(page).values())
    return False
