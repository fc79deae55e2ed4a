"""A script that installs a conda-forge package: `conda_install.py PACKAGE PREFIX DOWNLOADS`.

It runs in an environment that has py-rattler, and not thrice.
"""

import asyncio
import sys
from pathlib import Path


async def _install(package: str, prefix: Path, downloads: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    records = await solve(
        ["conda-forge"],
        [package],
        gateway=Gateway(cache_dir=downloads / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(_install(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
