from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture
def scene():
    """An empty scene with the add-on on. A part that failed unexpectedly fails the test."""
    import bpy

    import wave_scene
    from wave_scene.blender.engine.problems import problem_of

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    wave_scene.register()
    yield bpy.context.scene
    assert not [problem_of(obj) for obj in bpy.data.objects if problem_of(obj).startswith("Unexpected")]


@pytest.fixture
def shared():
    """The folder of public test files, beside the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


def pytest_addoption(parser):
    parser.addoption(
        "--half", type=int, choices=(0, 1), help="run every second test, from the first or the second"
    )


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if (half := config.getoption("half")) is not None:
        config.hook.pytest_deselected(items=items[1 - half :: 2])
        items[:] = items[half::2]
