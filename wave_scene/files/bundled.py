"""Where the presets and textures that ship with the add-on are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries them inside the package; the repository and the extension keep them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent

PRESETS = _ROOT / "presets"
TEXTURES = _ROOT / "textures"
