"""Finds and makes the add-on's own datablocks, without touching the user's."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import bpy
from bpy.types import ID, Image

from ...files.bundled import TEXTURES

Block = TypeVar("Block", bound=ID)

_STAMP = "wave_scene_key"
_KINDS = (
    *("objects", "meshes", "curves", "lights", "lightprobes", "cameras", "collections", "scenes"),
    *("materials", "node_groups", "images", "worlds", "actions", "cache_files"),
)


def stamp(block: Block, key: str) -> Block:
    block[_STAMP] = key
    return block


def key_of(block: ID | None) -> str:
    """What the add-on made `block` as; empty for the user's own."""
    return block.get(_STAMP, "") if block else ""


def owned(blocks: Any, key: str, make: Callable[[str], Block]) -> Block:
    """The shared datablock made for `key`, made now if need be. A stamp finds it, as names can change."""
    for block in blocks:
        if key_of(block) == key and not block.library:
            return block
    return stamp(make(key), key)


def load_texture(filename: str, *, is_data: bool = False) -> Image:
    """A new copy of a bundled texture, packed so that the .blend carries it to other machines."""
    image = bpy.data.images.load(str(TEXTURES / filename))
    image.colorspace_settings.is_data = is_data
    if is_data:
        image.alpha_mode = "CHANNEL_PACKED"
    image.pack()
    image.filepath_raw = f"//textures/{filename}"
    return image


def texture(filename: str, *, is_data: bool = False) -> Image:
    """The file's one shared copy of a bundled texture."""
    return owned(bpy.data.images, filename, lambda name: load_texture(name, is_data=is_data))


def set_uniform(block: ID, name: str, values: Sequence[float]) -> None:
    """Hand up to four numbers to shaders, which read them with `Graph.uniform`.

    Unlike a node's value, a custom property lets objects share a material, and a bake can keyframe it.
    """
    numbers = [float(value) for value in values]
    numbers += [0.0] * (4 - len(numbers))
    if name not in block or block[name][:] != tuple(numbers):
        block[name] = numbers
        block.update_tag(**({"refresh": {"OBJECT"}} if isinstance(block, bpy.types.Object) else {}))


def _all_blocks() -> Iterator[ID]:
    return (block for kind in _KINDS for block in getattr(bpy.data, kind))


def _remover() -> Callable[[], None]:
    """A function that removes every datablock made from now on."""
    before = {block.session_uid for block in _all_blocks()}
    return lambda: bpy.data.batch_remove([item for item in _all_blocks() if item.session_uid not in before])


@contextlib.contextmanager
def transaction() -> Iterator[None]:
    """Remove every datablock made inside, if the work fails or is cancelled."""
    remove_new = _remover()
    try:
        yield
    except BaseException:
        remove_new()
        raise


@contextlib.contextmanager
def scratch() -> Iterator[None]:
    """Remove every datablock made inside, however the work ends."""
    remove_new = _remover()
    try:
        yield
    finally:
        remove_new()


def uniform_names(block: ID) -> list[str]:
    """What `set_uniform` has stored on `block`."""
    return [
        name
        for name, value in block.items()
        if name.startswith("wave_") and getattr(value, "typecode", "") == "d" and len(value) == 4
    ]
