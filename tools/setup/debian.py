"""Debian's packages, the real Blender program among them."""

import os
import shutil
import sys
from pathlib import Path

from . import CACHE, announce, call, output

# What the bpy wheels link to, and Mesa, with which EEVEE renders without a GPU or a display.
WHEEL_LIBRARIES = (
    *("libegl1", "libegl-mesa0", "libgl1", "libgl1-mesa-dri", "libsm6", "libxfixes3", "libxi6"),
    *("libxkbcommon0", "libxrender1", "libxxf86vm1"),
)
_PROGRAM = (
    *("blender", "libegl-mesa0", "libgl1-mesa-dri", "libglx-mesa0", "nodejs", "xauth", "xdotool", "xvfb"),
    *(f"python3-{name}" for name in ("hypothesis", "numpy", "pil", "pytest", "requests", "tqdm")),
)
_HOST = Path("/")
_DEBIAN_13 = CACHE / "trixie"
# Everything else stays in place, so paths mean the same to both systems.
_SWAP_SYSTEM = 'mount --bind "$0/etc" /etc && mount --bind "$0/usr" /usr && exec "$@"'


def _as_root(*command: object) -> None:
    if os.geteuid() and not shutil.which("sudo"):
        sys.exit("Debian packages are missing. Run this once as root, or install sudo.")
    call(*(["sudo"] if os.geteuid() else []), *command)


def install(*packages: str, root: Path = _HOST) -> None:
    """Install the packages that the system at `root` lacks."""
    if not shutil.which("dpkg-query"):
        print(
            f"This is not Debian; these or their like must be present: {' '.join(packages)}", file=sys.stderr
        )
        return
    listing = "--showformat=${Package} ${db:Status-Status}\n"
    known = output("dpkg-query", f"--admindir={root / 'var/lib/dpkg'}", "--show", listing).splitlines()
    missing = [name for name in packages if f"{name} installed" not in known]
    if missing:
        announce(" ".join(missing))
        enter = [] if root == _HOST else ["chroot", root]
        apt = [*enter, "env", "DEBIAN_FRONTEND=noninteractive", "LC_ALL=C", "apt-get", "-qq"]
        _as_root(*apt, "update")
        _as_root(*apt, "-o", "Dpkg::Use-Pty=0", "install", "--no-install-recommends", *missing)


def program_system() -> list[str]:
    """The prefix of a command that runs where `blender`, `xvfb-run` and `xdotool` are.

    Debian 12's Blender predates extensions, so there the command runs on Debian 13's files, in a mount
    namespace that ends with it.
    """
    system_path = ["env", "PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8"]
    release = output("cat", "/etc/debian_version")
    if release.split(".")[0] == "13":
        install(*_PROGRAM)
        return system_path
    # debootstrap removes its own folder last.
    if not (_DEBIAN_13 / "etc/debian_version").exists() or (_DEBIAN_13 / "debootstrap").exists():
        install("debootstrap", "debian-archive-keyring")
        announce(f"Debian 13 in {_DEBIAN_13}")
        CACHE.mkdir(parents=True, exist_ok=True)
        _as_root("unshare", "--mount", "debootstrap", "--variant=minbase", "trixie", _DEBIAN_13)
    install(*_PROGRAM, root=_DEBIAN_13)
    user = ["--map-root-user"] if os.geteuid() else []
    return ["unshare", "--mount", *user, "sh", "-c", _SWAP_SYSTEM, str(_DEBIAN_13), *system_path]
