import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "wave_scene"
RANK = {"core": 0, "files": 1, "blender": 2, "ui": 3, "cli": 3}


def imports(path):
    package = path.relative_to(PACKAGE).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((False, alias.name.split(".")[0]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield False, node.module.split(".")[0]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1]
            yield from ((True, (*base, *(node.module or alias.name).split("."))[0]) for alias in node.names)


@pytest.mark.parametrize("layer", ["core", "files", "blender", "ui"])
def test_imports_point_one_way(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for is_ours, name in imports(path):
            assert name != "wave_scene", f"{path} must use relative imports"
            if is_ours:
                assert RANK.get(name, 0) <= RANK[layer], f"{path} imports {name}"
            elif RANK[layer] < RANK["blender"]:
                assert name not in ("bpy", "mathutils", "bmesh"), f"{path} imports {name}"


def test_core_imports_without_blender():
    code = (
        "import sys, pkgutil, importlib, wave_scene.core as core\n"
        "for module in pkgutil.walk_packages(core.__path__, 'wave_scene.core.'):\n"
        "    importlib.import_module(module.name)\n"
        "assert 'bpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=PACKAGE.parent, check=True, timeout=60)
