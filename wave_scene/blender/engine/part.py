"""What a part provides, and how its settings are stored on an object."""

from __future__ import annotations

import json
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from enum import IntEnum, auto
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

import bpy
from bpy.types import Collection, Object, Scene
from mathutils import Euler, Matrix, Vector

from ...core.errors import WaveSceneError, unknown_name
from ...core.settings import BLEND_FORMAT, Settings, declarations
from ..lib import units
from . import problems
from .quiet import quietly

if TYPE_CHECKING:
    from .frame import Frame

NO_ROLE = "NONE"


class Phase(IntEnum):
    """A frame runs these in order. Each may read what the earlier ones have made."""

    ATMOSPHERE = auto()
    GROUND = auto()
    WATER_STATE = auto()
    BODIES = auto()
    WATER_MESH = auto()
    PARTICLES = auto()


class Input(NamedTuple):
    """An object whose pose and settings a frame reads; with one of its bones, or with its evaluated mesh."""

    obj: Object
    bone: str = ""
    has_mesh: bool = False


def role_of(obj: Object | None) -> str:
    # Merely reading `wave_scene` would store an empty group on the user's object.
    return obj.wave_scene.role if obj and obj.is_property_set("wave_scene") else NO_ROLE


def with_role(scene: Scene, role: str) -> list[Object]:
    return [obj for obj in scene.objects if role_of(obj) == role]


def is_newer(obj: Object) -> bool:
    return obj.wave_scene.format_version > BLEND_FORMAT


def check_format(obj: Object) -> None:
    """A newer release may mean something else by the same settings."""
    if is_newer(obj):
        raise WaveSceneError("It was made by a newer Wave Scene, and is left as it is. Update the add-on.")


class Part(Generic[Settings]):
    """One kind of thing in a scene. A subclass fills in the attributes and overrides what it needs.

    It offers itself to other parts by also deriving from a provider in `world`.
    """

    name: str
    """The group in `object.wave_scene`, the preset key, and the operator `add_<name>`."""
    label: str
    description: str
    icon: str
    settings_type: type[Settings]
    phase: Phase
    saved_id = 0
    """What a .blend stores as the role, for good. 0 for a part that acts on objects of other roles."""
    writes_mesh = False
    """Whether the mesh is made from the settings, so that two objects cannot share one."""
    can_float = True
    is_solid = False
    """Whether it counts as hull when a floater carries it."""
    brings_spray = False
    """Whether adding it can complete a scene that wants whitewater."""
    hidden_helpers: tuple[str, ...] = ()
    """The keys of its helper objects that belong in no scene."""
    own_curves: tuple[str, ...] = ()
    """The data paths that it keyframes by itself, which a preset need not hold."""

    @cached_property
    def role(self) -> str:
        return self.name.upper()

    def applies_to(self, obj: Object) -> bool:
        """It may depend on settings that cannot be keyframed, and on nothing else."""
        return role_of(obj) == self.role

    # Outside a frame.

    def new_data(self) -> bpy.types.ID | None:
        """The data of a new object: None makes an empty."""
        return bpy.data.meshes.new(self.label)

    def build(self, obj: Object, scene: Scene) -> None:
        """Make topology, attributes, materials and helper objects from the settings."""

    def changed(self, obj: Object, scene: Scene, name: str) -> None:
        """The user changed one setting. `maintain` and `animate` follow.

        After a `WouldLoseWorkError`, the settings that rebuild go back to `built`.
        """
        if declarations(self.settings_type)[name].rebuilds:
            self.build(obj, scene)

    def maintain(self, obj: Object, frame: Frame) -> None:
        """Repair what a duplicate or an edit left shared or stale. Never runs within a frame change."""

    def maintain_scene(self, frame: Frame) -> None:
        """As `maintain`, for objects that do not have this part yet."""

    def before_render(self, obj: Object, scene: Scene) -> None:
        """Catch up with what only a render shows. Scripts can edit a mesh with no update to tell of it."""

    def after_render(self, obj: Object) -> None:
        """Take back what frames wrote that holds only within a render."""

    # Within a frame.

    def inputs(self, obj: Object, frame: Frame) -> Iterable[Input]:
        """What its frames read, besides the poses and settings of parts and cameras."""
        return ()

    def seconds_back(self, obj: Object) -> float:
        """How far into the past its frames read its pose, and those of its inputs."""
        return 0.0

    def prepare(self, obj: Object, frame: Frame) -> None:
        """Write what Blender must evaluate before other parts read it."""

    def animate(self, obj: Object, frame: Frame) -> None:
        """Overwrite values for one frame. Makes no topology, attribute or datablock."""

    def steps(self) -> Mapping[Phase, Callable[[Frame], None]]:
        return {self.phase: self.animate_all}

    def animate_all(self, frame: Frame) -> None:
        for obj in frame.live(self):
            with problems.contained(obj, "frame", self.name):
                self.animate(obj, frame)

    def acts(self, obj: Object, frame: Frame) -> bool:
        """Whether `obj` has an effect on other objects."""
        return frame.renders(obj)

    # In a bake.

    def measured(self, obj: Object, frame: Frame) -> Iterable[Object]:
        """The objects whose geometry it depends on, besides the meshes of its inputs."""
        return ()

    def deforms(self, obj: Object) -> bool:
        """Whether frames write the mesh of `obj`."""
        return self.writes_mesh

    def render_twin(self, obj: Object) -> Object | None:
        """The helper whose mesh frames write for renders, in place of that of `obj`."""
        return None

    def renders_twin(self, obj: Object) -> bool:
        return False

    # In a preset.

    def placement(self, obj: Object, frame: Frame) -> Matrix:
        """Where the user put `obj`."""
        return frame.rest_matrix(obj)

    def unsaveable(self, obj: Object) -> str:
        """What to call `obj` if its settings cannot make it again."""
        return ""

    # Its settings.

    @cached_property
    def path(self) -> str:
        """What the data paths of its settings start with."""
        return f"wave_scene.{self.name}."

    def group(self, obj: Object) -> Any:
        return getattr(obj.wave_scene, self.name)

    def read(self, obj: Object) -> Settings:
        """The settings of `obj` as they stand. Within a frame, use `Frame.settings`."""
        return _reader(self.settings_type)(self.group(obj))

    def write(self, obj: Object, settings: Settings) -> None:
        """Store settings without acting on them."""
        group = self.group(obj)
        self.mirror_in_reference(obj)
        with quietly():
            obj.wave_scene.format_version = BLEND_FORMAT
            for name, declared in declarations(self.settings_type).items():
                value = getattr(settings, name)
                setattr(group, name, _datablock(declared.refers, value) if declared.refers else value)

    def mirror_in_reference(self, obj: Object) -> None:
        """Blender 5 saves an override's settings only if the linked object has their group too."""
        if obj.override_library and obj.override_library.reference:
            self.group(obj.override_library.reference)

    def built(self, obj: Object) -> Settings:
        """The settings, with those that rebuild as they were when the mesh was last made."""
        present: Any = self.read(obj)
        return replace(present, **json.loads(obj.wave_scene.built or "{}"))

    def note_built(self, obj: Object, *only: str) -> None:
        if self.saved_id:
            names = only or [name for name, item in declarations(self.settings_type).items() if item.rebuilds]
            values = {name: getattr(self.group(obj), name) for name in names}
            obj.wave_scene.built = json.dumps(json.loads(obj.wave_scene.built or "{}") | values)

    def create(
        self,
        scene: Scene,
        collection: Collection,
        settings: Settings,
        location: Any = (0, 0, 0),
        rotation: Any = (0, 0, 0),
        scale: Any = (1, 1, 1),
    ) -> Object:
        """A new, built object, at a `location` in the scene's units. `editing.refresh` gives it its frame."""
        obj = bpy.data.objects.new(self.label, self.new_data())
        scale = Vector(scale) / units.metres(scene)
        # The world matrix is otherwise stale until the next depsgraph update. Setting it rounds the others.
        obj.matrix_world = Matrix.LocRotScale(location, Euler(rotation), scale)
        obj.location, obj.rotation_euler, obj.scale = location, rotation, scale
        collection.objects.link(obj)
        with quietly():
            obj.wave_scene.role = self.role
            self.write(obj, settings)
            self.build(obj, scene)
            self.note_built(obj)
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
