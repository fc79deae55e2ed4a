"""Layer 2 on disk: keep `.learnings/` current in each of the project's folders."""

from thrice.pipeline.patterns import learnings
from thrice.pipeline.patterns.learnings import Summary
from thrice.pipeline.rules import git
from thrice.pipeline.rules.checkout import learnings_of
from thrice.workers.context import Keeper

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
    files = learnings.render(summaries, list(store.rules().values()), store.settings().min_count)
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
