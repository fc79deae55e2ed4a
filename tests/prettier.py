"""The real Prettier, for tests that skip without it."""

import os
import shutil
import subprocess

import pytest

PROGRAM = os.environ.get("THRICE_TEST_PRETTIER") or shutil.which("prettier")
STYLES = [(), ("--prose-wrap", "always"), ("--prose-wrap", "never", "--use-tabs", "--tab-width=4")]

needed = pytest.mark.skipif(not PROGRAM, reason="no Prettier; THRICE_TEST_PRETTIER names one")


def run(folder, *flags):
    """The files that it names. The Node.js beside the program comes first on the path."""
    path = os.path.dirname(PROGRAM) + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        [PROGRAM, *flags, "."],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode < 2, done.stderr
    return done.stdout.splitlines()


def would_change(folder, style=()):
    return run(folder, "--list-different", *style)
