"""Finds and makes the add-on's own datablocks, without touching the user's."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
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
_preferred: list[ID] = []


def stamp(block: Block, key: str) -> Block:
    block[_STAMP] = key
    return block


def key_of(block: ID | None) -> str:
    """What the add-on made `block` as; empty for the user's own."""
    return block.get(_STAMP, "") if block else ""


def owned(
    blocks: Any, key: str, make: Callable[[str], Block], fits: Callable[[Block], bool] = lambda _block: True
) -> Block:
    """The shared datablock made for `key`, made now if need be. A stamp finds it, as names can change."""
    candidates: list[Any] = [*_preferred, *(block for block in blocks if not block.library)]
    for block in candidates:
        if key_of(block) == key and (block in _preferred or fits(block)):
            return block
    return stamp(make(key), key)


@contextlib.contextmanager
def preferring(blocks: Iterable[ID]) -> Iterator[None]:
    """Inside, `owned` gives these before any other copies that the file has, even if they are linked."""
    before = _preferred[:]
    _preferred[:] = blocks
    try:
        yield
    finally:
        _preferred[:] = before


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
