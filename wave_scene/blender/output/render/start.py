"""The script that a job's Blender runs: it turns the add-on on, however it was installed, and works."""

import importlib.util
import json
import sys
from pathlib import Path
from types import ModuleType


def _load_from_folder() -> ModuleType:
    spec = importlib.util.spec_from_file_location("wave_scene", Path(__file__).parents[3] / "__init__.py")
    assert spec and spec.loader
    package = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return package


def main(order_path: Path) -> None:
    import bpy

    order = json.loads(order_path.read_text())
    # In the bpy module, this exists only once bpy is imported.
    addon_utils = importlib.import_module("addon_utils")
    for name in order["add_ons"]:
        if name not in bpy.context.preferences.addons:
            addon_utils.enable(name, default_set=True)
    package = sys.modules.get(order["package"]) or _load_from_folder()
    package.register()
    importlib.import_module(".blender.output.render.worker", package.__name__).Worker(
        order, order_path.parent
    ).run()


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
