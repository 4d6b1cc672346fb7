import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "wave_scene"
RANK = {"core": 0, "files": 1, "blender": 2, "ui": 3, "cli": 3}


# Inside blender/, each may import only those before it.
LAYERS = ("lib", "engine", "world", "parts", "scenes", "output")


def imports(path):
    """Whether each is the add-on's own, and its dotted name in pieces."""
    package = path.relative_to(PACKAGE).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((False, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*package[: len(package) - node.level + 1]] if node.level else []
            module = node.module.split(".") if node.module else []
            yield from ((bool(node.level), [*base, *module, alias.name]) for alias in node.names)


def within_blender():
    """Each module of blender/ with what it imports from there, as pieces of their names below it."""
    for path in (PACKAGE / "blender").glob("*/**/*.py"):
        for is_ours, (top, *imported) in imports(path):
            if is_ours and top == "blender":
                yield path.relative_to(PACKAGE / "blender").parts, imported


@pytest.mark.parametrize("layer", ["core", "files", "blender", "ui"])
def test_imports_point_one_way(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for is_ours, (name, *_) in imports(path):
            assert name != "wave_scene", f"{path} must use relative imports"
            if is_ours:
                assert RANK.get(name, 0) <= RANK[layer], f"{path} imports {name}"
            elif RANK[layer] < RANK["blender"]:
                assert name not in ("bpy", "mathutils", "bmesh"), f"{path} imports {name}"


def test_blender_holds_just_its_layers():
    assert {path.stem for path in (PACKAGE / "blender").iterdir()} - {"__init__", "__pycache__"} == set(
        LAYERS
    )


def test_imports_inside_blender_point_one_way():
    pairs = list(within_blender())
    assert len(pairs) > 100
    assert not [(own, other) for own, other in pairs if LAYERS.index(other[0]) > LAYERS.index(own[0])]


def test_no_part_imports_another():
    pairs = [(own, other) for own, other in within_blender() if own[0] == other[0] == "parts"]
    assert pairs and not [(own, other) for own, other in pairs if own[1] != other[1]]
    # Parts that share a folder share its helpers, and no more.
    modules = {tuple(type(part).__module__.split(".")[2:]) for part in installed_parts()}
    assert not [
        (own, other) for own, other in pairs if {(*own[:2], Path(own[2]).stem), tuple(other[:3])} <= modules
    ]


def installed_parts():
    from wave_scene.blender.engine import registry
    from wave_scene.blender.scenes.registry import PARTS

    assert set(PARTS) < set(registry.parts)
    return registry.parts


def test_nothing_outside_a_part_spells_its_role():
    roles = {part.role for part in installed_parts() if part.saved_id}
    for path in (*(PACKAGE / "blender").rglob("*.py"), *(PACKAGE / "ui").rglob("*.py")):
        texts = {
            node.value
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(node, ast.Constant)
        }
        assert "parts" in path.relative_to(PACKAGE).parts or not texts & roles, path


def test_saved_ids_are_those_of_format_1_and_never_shared():
    ids = {part.name: part.saved_id for part in installed_parts() if part.saved_id}
    assert len(set(ids.values())) == len(ids)
    released = ("water", "terrain", "crate", "lit_cube", "fountain", "sky", "rain", "spray", "car")
    assert [ids[name] for name in released] == list(range(1, 10))


def test_core_imports_without_blender():
    code = (
        "import sys, pkgutil, importlib, wave_scene.core as core\n"
        "for module in pkgutil.walk_packages(core.__path__, 'wave_scene.core.'):\n"
        "    importlib.import_module(module.name)\n"
        "assert 'bpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=PACKAGE.parent, check=True, timeout=60)
