"""The world that shows a sky."""

from bpy.types import World

from ..datablocks import key_of

_KEY = "Wave Scene Sky"


def is_sky_world(world: World | None) -> bool:
    return key_of(world) == _KEY
