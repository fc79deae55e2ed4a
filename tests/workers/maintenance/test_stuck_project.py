"""A project that cannot be counted does not keep the stack from being cared for."""

import pytest

from tests.harness import Stack, eventually, missing_command
from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores.redis.keys import ProjectKeys


def test_it_is_backed_up_with_what_waits_and_can_be_forgotten(tmp_path):
    with Stack(tmp_path) as stack:
        shop, damaged = stack.project("shop"), ProjectKeys("damaged").baseline
        shop.publish(missing_command("one"), missing_command("two"))
        stack.redis.set(damaged, "not JSON")
        stack.send([missing_command() for _ in range(3)], "damaged")
        stack.send([missing_command("e", exit_code=0, output="3 passed")], "damaged")
        eventually(lambda: stack.call("status")["problems"])

        stack.call("backup", path=str(tmp_path / "all.zip"))
        shop.call("forget.episode", episode="one")
        with pytest.raises(Unavailable):  # what waits there could not be searched
            stack.call("forget.text", leaked="a leaked string")
        stack.call("forget.project", project="damaged")
        stack.wait()
        assert not stack.redis.keys(ProjectKeys("damaged").prefix + "*")

        stack.call("restore", path=str(tmp_path / "all.zip"), replace=True)
        stack.redis.delete(damaged)
        eventually(lambda: stack.call("rules", project="damaged"))
