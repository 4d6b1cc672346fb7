"""The Python environments, one for each bpy wheel and one for the linters, and the glTF validator."""

import shutil
import sys
import tomllib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from . import CACHE, REPOSITORY, announce, call, debian, output

# Each Blender's Python, and the numpy that the program ships where the wheel would accept a newer one.
_BLENDERS = {"5.2": ("3.13", "numpy"), "4.5": ("3.11", "numpy"), "4.2": ("3.11", "numpy==1.24.*")}
_PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))


@cache
def _installer(package: str) -> Path:
    """The Python of a small environment that holds `package`."""
    folder = CACHE / package
    if not (folder / "installed").exists():
        if not find_spec("ensurepip"):
            debian.install("python3-venv")
        announce(package)
        call(sys.executable, "-m", "venv", "--clear", folder)
        call(folder / "bin/python", "-m", "pip", "install", "--quiet", package)
        (folder / "installed").touch()
    return folder / "bin/python"


def uv() -> Path:
    return _installer("uv").with_name("uv")


def _python(version: str) -> Path:
    """That version of Python: from PATH or pyenv, or else conda-forge's build."""
    fetched = CACHE / f"python-{version}"
    pyenv = Path((shutil.which("pyenv") and output("pyenv", "root")) or Path.home() / ".pyenv")
    candidates = [shutil.which(f"python{version}"), *pyenv.glob(f"versions/{version}.*/bin/python")]
    for candidate in filter(None, candidates):
        # A pyenv shim is on PATH even where it leads nowhere.
        if found := output(candidate, "-c", "import sys; print(sys.executable)"):
            return Path(found)
    announce(f"Python {version} from conda-forge")
    call(_installer("py-rattler"), "-P", Path(__file__).with_name("fetch_python.py"), version, fetched)
    return fetched / "bin/python"


def _environment(name: str, python_version: str, requirements: list[str]) -> Path:
    python = CACHE / name / "bin/python"
    if not python.exists():
        interpreter = _python(python_version)
        announce(f"{name} in {CACHE}")
        call(uv(), "venv", "--quiet", "--allow-existing", "--no-project", "-p", interpreter, CACHE / name)
    call(uv(), "pip", "install", "--quiet", "--cache-dir", CACHE / "downloads", "-p", python, *requirements)
    return python


def bpy_python(version: str) -> Path:
    """A Python that imports that version of Blender, and all that the command and the tests need."""
    debian.install(*debian.WHEEL_LIBRARIES)
    needs = [*_PROJECT["project"]["dependencies"], *_PROJECT["dependency-groups"]["test"]]
    python_version, numpy = _BLENDERS[version]
    return _environment(f"bpy-{version}", python_version, [f"bpy=={version}.*", numpy, *needs])


def lint_python() -> Path:
    return _environment("lint-3.11", "3.11", _PROJECT["dependency-groups"]["lint"])


def gltf_validator() -> Path:
    """The folder whose node_modules holds Khronos's validator."""
    folder = CACHE / "gltf-validator"
    if not shutil.which("npm"):
        debian.install("npm")
    if not (folder / "node_modules/gltf-validator").is_dir():
        announce("gltf-validator")
        call("npm", "install", "--silent", "--prefix", folder, "gltf-validator@2.0.0-dev.3.10")
    return folder
