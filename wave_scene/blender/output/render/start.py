"""The script that a job's Blender runs: it turns the add-on on, however it was installed, and works."""

import importlib
import json
import sys
from pathlib import Path


def main(order_path: Path) -> None:
    import bpy

    order = json.loads(order_path.read_text())
    # In the bpy module, this exists only once bpy is imported.
    addon_utils = importlib.import_module("addon_utils")
    for name in order["add_ons"]:
        if name not in bpy.context.preferences.addons:
            addon_utils.enable(name, default_set=True)
    package = importlib.import_module(order["package"])
    package.register()
    importlib.import_module(".blender.output.render.worker", package.__name__).Worker(
        order, order_path.parent
    ).run()


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
