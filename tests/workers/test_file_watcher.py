"""The watcher, when a folder or Redis gives it trouble."""

from unittest import mock

import pytest
from redis import RedisError

from thrice.pipeline.model.settings import Folder, Target
from thrice.pipeline.stores.archive import Archive
from thrice.pipeline.stores.redis import schedule
from thrice.pipeline.stores.redis.keys import ProjectKeys
from thrice.workers.file_watcher import Watcher


@pytest.fixture
def watcher(redis, tmp_path):
    """Project shop has a rule file whose change calls for writing."""
    watcher = Watcher(redis, Archive(tmp_path / "archive.db"))
    watcher.follow("odd", [])
    watcher.follow("shop", [Folder(str(tmp_path), [Target("AGENTS.md", "agents-md")])])
    redis.set(ProjectKeys("shop").notices, '["AGENTS.md cannot be touched"]')
    (tmp_path / "AGENTS.md").write_text("Mended.")
    return watcher


def test_one_folder_that_cannot_be_read_hides_no_other(watcher, redis, tmp_path):
    watcher.follow("odd", [Folder(str(tmp_path), failures_dir="no\0name")])
    watcher.look()
    assert list(schedule.due(redis, "write")) == ["shop"]


def test_an_edit_made_while_redis_is_away_is_noticed_later(watcher, redis):
    with mock.patch.object(schedule, "enqueue", side_effect=RedisError), pytest.raises(RedisError):
        watcher.look()
    watcher.look()
    assert list(schedule.due(redis, "write")) == ["shop"]
