"""Layer 2 on disk: keep `.learnings/` current in each of the project's folders."""

from msgspec.structs import replace

from thrice.pipeline.patterns import learnings
from thrice.pipeline.patterns.learnings import Summary
from thrice.pipeline.rules import git
from thrice.pipeline.rules.checkout import learnings_of
from thrice.pipeline.rules.rule import Rule
from thrice.pipeline.settings import Settings
from thrice.workers.context import Keeper
from thrice.workers.operations.effects import measure

PAGE = 500


def summarise(keeper: Keeper, project: str) -> bool:
    store, ids = keeper.project(project), keeper.archive.patterns.ids(project, min_count=1)
    summaries = [
        Summary.of(pattern)
        for start in range(0, len(ids), PAGE)
        for pattern in keeper.archive.patterns.get(project, ids[start : start + PAGE]).values()
    ]
    # An empty store leaves alone the summaries that came with the folder.
    if not summaries and not keeper.archive.mark(project, "summarised"):
        return False
    keeper.archive.set_mark(project, "summarised", 1)
    rules, settings = list(store.rules().values()), store.settings()
    _note_prevented(keeper, project, rules, settings)
    files = learnings.render(summaries, rules, settings.min_count)
    trouble = None
    for folder in keeper.folders(project):
        if git.must_wait(learnings_of(folder)):
            keeper.watcher.resume_after_git(project, folder)
            continue
        try:
            learnings.write(learnings_of(folder), files)
        except OSError as error:  # the other folders still get theirs
            trouble = error
    if trouble:
        raise trouble
    return False


def _note_prevented(keeper: Keeper, project: str, rules: list[Rule], settings: Settings) -> None:
    """Once the budget is half used, keep up the figure that holds a working rule's place.

    Measuring reads the archive, so it is done here and not on a new rule's way to its file.
    """
    texts = [rule.text for rule in rules if rule.status == "active"]
    if 2 * len(texts) <= settings.max_rules and 4 * sum(map(len, texts)) <= settings.max_bytes:
        return
    prevented = {id: effect.prevented for id, effect in measure(keeper, project).items()}
    if moved := [
        r.pattern for r in rules if abs(prevented.get(r.id, r.prevented) - r.prevented) >= 1
    ]:
        with keeper.ledger(project) as ledger:
            for rule in ledger.store.rules(moved).values():
                ledger.annotate(replace(rule, prevented=prevented.get(rule.id, rule.prevented)))
