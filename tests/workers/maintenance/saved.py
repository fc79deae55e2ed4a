"""Makes the store that every later release must open: `python -m tests.workers.maintenance.saved`.

A saved store is never made again. A new format gets a file of its own.
"""

import shutil
import tempfile
from pathlib import Path

from tests.harness import Project, Stack, missing_command
from tests.pipeline.learner import sh
from tests.pipeline.requests.conversations import each_says
from tests.workers.maintenance.work import runs

PATH = Path(__file__).with_name("format-4.zip")
EDITED = "Run the tests with `bin/test`, not with `pytest`."
NO_QUOTA = sh("./deploy", "error: no quota", 1)


def tries():
    """A remedy that works in four runs and not in a fifth. A sixth has yet to try again."""
    endings = {f"helped-{n}": [sh("./deploy")] for n in range(4)}
    for episode, ending in (endings | {"unhelped": [NO_QUOTA], "midway": []}).items():
        yield from (step | {"episode": episode} for step in (NO_QUOTA, sh("make quota"), *ending))


def main():
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack:
        shop = Project(stack, "shop", None)
        stack.redis.xadd("thrice:events:0", {"event": "{"})
        shop.publish(*runs("a", "b", "c"))
        shop.call("rules.edit", rule=shop.rules()[0]["id"], text=EDITED)
        correction = {"kind": "message", "role": "user", "text": "No, always use uv, never pip."}
        failures = [missing_command(episode, "tox") for episode in ("closed", "open")]
        shop.publish(*failures, correction | {"episode": "chat"}, *tries())
        shop.publish(*each_says(*["and a changeset"] * 3, *["update the README"] * 2))
        shutil.copyfile(stack.call("backup", path=f"{root}/saved.zip")["path"], PATH)


if __name__ == "__main__":
    main()
