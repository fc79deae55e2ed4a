"""The fingerprints under which an error just seen may already be known."""

import re

from thrice.pipeline.detect.tables import Tables
from thrice.pipeline.ids import digest


def fingerprints(error: str, action: str, tables: Tables) -> list[str]:
    lines = error.strip().splitlines()
    return [digest("1", re.sub(r"\d+", "N", lines[-1]))] if lines else []
