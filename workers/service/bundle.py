"""The hook as one file, for machines that have Python and nothing else."""

import io
import zipfile
from functools import cache
from pathlib import Path

import thrice.producers

_SHEBANG = b"#!/usr/bin/env python3\n"
_MAIN = """\
import os
import sys

if sys.version_info < (3, 11):
    sys.exit("thrice's hook needs Python 3.11 or newer")

from thrice.producers.hooks import main as hook

if sys.argv[1:2] and sys.argv[1] in hook.AGENTS and os.environ.get("THRICE_URL"):
    sys.exit(hook.main(sys.argv[1]))

from thrice.producers.hooks.__main__ import main

sys.exit(main())
"""


@cache
def bundle() -> bytes:
    """A zip application made of the same modules that the installed hook runs."""
    package = Path(thrice.producers.__file__).parent
    sources = {"__main__.py": _MAIN.encode(), "thrice/__init__.py": b""}
    for path in sorted(package.rglob("*.py")):
        if path.parent.name not in ("adapters", "client"):
            sources[f"thrice/producers/{path.relative_to(package)}"] = path.read_bytes()
    file = io.BytesIO()
    file.write(_SHEBANG)
    with zipfile.ZipFile(file, "w") as archive:
        for name, source in sources.items():
            archive.writestr(zipfile.ZipInfo(name), source, zipfile.ZIP_DEFLATED)
    return file.getvalue()
