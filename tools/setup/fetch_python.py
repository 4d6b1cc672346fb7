"""`fetch_python.py VERSION FOLDER` installs conda-forge's build of Python there."""

import asyncio
import sys
from pathlib import Path

import rattler


async def fetch(version: str, folder: Path) -> None:
    downloads = folder.parent / "downloads" / "conda"
    records = await rattler.solve(
        ["conda-forge"],
        # The build's name excludes the free-threaded Python, which cannot load bpy.
        [f"python {version}.*", f"python_abi {version}.* *_cp{version.replace('.', '')}"],
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, folder, cache_dir=downloads, show_progress=False)


asyncio.run(fetch(sys.argv[1], Path(sys.argv[2])))
