"""What a part provides, and how its settings are stored on an object."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, Generic

import bpy
from bpy.types import Collection, Object, Scene
from mathutils import Euler, Matrix

from ...core.errors import WaveSceneError, unknown_name
from ...core.settings import BLEND_FORMAT, Settings, declarations

if TYPE_CHECKING:
    from .frame import Frame

_quiet_depth = 0


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Hold back property updates and handlers while a change is half made."""
    global _quiet_depth
    _quiet_depth += 1
    try:
        yield
    finally:
        _quiet_depth -= 1


def is_quiet() -> bool:
    return _quiet_depth > 0


def role_of(obj: Object | None) -> str:
    # Merely reading `wave_scene` would store an empty group on the user's object.
    return obj.wave_scene.role if obj and obj.is_property_set("wave_scene") else "NONE"


def with_role(scene: Scene, role: str) -> list[Object]:
    return [obj for obj in scene.objects if role_of(obj) == role]


def is_newer(obj: Object) -> bool:
    return obj.wave_scene.format_version > BLEND_FORMAT


def check_format(obj: Object) -> None:
    """A newer release may mean something else by the same settings."""
    if is_newer(obj):
        raise WaveSceneError("It was made by a newer Wave Scene, and is left as it is. Update the add-on.")


class Part(Generic[Settings]):
    """One kind of object. A subclass fills in the attributes, overrides what it needs and joins `PARTS`."""

    name: str
    """The group in `object.wave_scene`, the preset key, and the operator `add_<name>`."""
    label: str
    description: str
    icon: str
    settings_type: type[Settings]
    writes_mesh = False
    """Whether the mesh is made from the settings, so that two objects cannot share one."""

    @property
    def role(self) -> str:
        return self.name.upper()

    def new_data(self) -> bpy.types.ID | None:
        """The data of a new object: None makes an empty."""
        return bpy.data.meshes.new(self.label)

    def build(self, obj: Object, scene: Scene) -> None:
        """Make topology, attributes, materials and helper objects from the settings."""

    def changed(self, obj: Object, scene: Scene, name: str) -> None:
        """The user changed one setting. `animate` follows."""
        if declarations(self.settings_type)[name].rebuilds:
            self.build(obj, scene)

    def maintain(self, obj: Object, scene: Scene) -> None:
        """Repair what a duplicate or an edit left shared or stale. Never runs within a frame change."""

    def animate(self, obj: Object, frame: Frame) -> None:
        """Overwrite values for one frame. Makes no topology, attribute or datablock."""

    def group(self, obj: Object) -> Any:
        return getattr(obj.wave_scene, self.name)

    def read(self, obj: Object) -> Settings:
        """The settings of `obj` as they stand. Within a frame, use `Frame.settings`."""
        return _reader(self.settings_type)(self.group(obj))

    def write(self, obj: Object, settings: Settings) -> None:
        """Store settings without acting on them."""
        group = self.group(obj)
        with quietly():
            obj.wave_scene.format_version = BLEND_FORMAT
            for name, declared in declarations(self.settings_type).items():
                value = getattr(settings, name)
                setattr(group, name, _datablock(declared.refers, value) if declared.refers else value)

    def create(
        self,
        scene: Scene,
        collection: Collection,
        settings: Settings,
        location: Any = (0, 0, 0),
        rotation: Any = (0, 0, 0),
        scale: Any = (1, 1, 1),
    ) -> Object:
        """A new, built object. `handlers.refresh` then gives it the current frame."""
        obj = bpy.data.objects.new(self.label, self.new_data())
        # The world matrix is otherwise stale until the next depsgraph update. Setting it rounds the others.
        obj.matrix_world = Matrix.LocRotScale(location, Euler(rotation), scale)
        obj.location, obj.rotation_euler, obj.scale = location, rotation, scale
        collection.objects.link(obj)
        with quietly():
            obj.wave_scene.role = self.role
            self.write(obj, settings)
            self.build(obj, scene)
        return obj


def _datablock(refers: str, name: str) -> bpy.types.ID | None:
    blocks = bpy.data.objects if refers == "object" else bpy.data.images
    if name and name not in blocks:
        raise unknown_name(refers, name, blocks.keys())
    return blocks.get(name)


@cache
def _reader(settings_type: type[Settings]) -> Callable[[Any], Settings]:
    """Turns a property group, or an operator, into frozen settings."""
    declared = declarations(settings_type)
    getters = [operator.attrgetter(name) for name in declared]
    vectors = [index for index, item in enumerate(declared.values()) if isinstance(item.default, tuple)]
    references = [index for index, item in enumerate(declared.values()) if item.refers]

    def read(group: Any) -> Settings:
        values = [get(group) for get in getters]
        for index in vectors:
            values[index] = values[index][:]
        for index in references:
            values[index] = getattr(values[index], "name", values[index] or "")
        return settings_type(*values)

    return read


def read_settings(settings_type: type[Settings], group: Any) -> Settings:
    return _reader(settings_type)(group)
