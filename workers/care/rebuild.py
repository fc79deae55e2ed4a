"""Making Qdrant and the files again, from the archive."""

import shutil

from thrice.pipeline.stores import agenda
from thrice.pipeline.stores.project import project_names
from thrice.pipeline.stores.vectors import Collection, server_url
from thrice.workers.context import Keeper
from thrice.workers.jobs import queues


def drop_index(keeper: Keeper) -> list[str]:
    """Drop every collection, and return their names. Each stage makes its own again.

    Deleting points would not do for `forget`: they stay in Qdrant's log and its segments.
    """
    with keeper.lock("vectors"):
        names = keeper.archive.collections.disown()
        keeper.doubt_collections()
        review(keeper)
        if server_url():  # Qdrant Edge's, from before the move to a server
            shutil.rmtree(keeper.home / "qdrant", ignore_errors=True)
        for name in names:
            keeper.vectors.drop(Collection(name, {}))
    return names


def review(keeper: Keeper) -> None:
    """Let every stage see what it has missed."""
    for project in project_names(keeper.redis):
        agenda.mark(keeper.redis, project, *(set(queues(keeper=True)) - {"reweigh"}))
