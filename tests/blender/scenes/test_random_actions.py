"""A long, seeded run of what users do. WAVE_SCENE_SEEDS="4 5 6" picks other runs."""

import os
import random

import bpy
import numpy as np
import pytest
from helpers import SMALL, add, add_camera, appearance, put_in_collection, rendered_layers

from wave_scene.blender.engine import caches
from wave_scene.blender.engine.part import role_of, with_role
from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.engine.roster import scene_objects
from wave_scene.blender.lib import versions
from wave_scene.blender.lib.datablocks import key_of
from wave_scene.blender.parts.floating.part import FLOATER
from wave_scene.blender.parts.wetting.part import WETTING
from wave_scene.blender.scenes.registry import PARTS
from wave_scene.blender.world import seabed
from wave_scene.core.settings import declarations
from wave_scene.core.water.kinds import KINDS

SEEDS = [int(seed) for seed in os.environ.get("WAVE_SCENE_SEEDS", "1 14").split()]
ACTIONS = 1000
MOST_PARTS = 6
MOST_OCEANS = 2
FLOATING = declarations(FLOATER.settings_type)
LAST_FRAME = 12
# Ceilings for the settings that cost time; test_ranges.py takes them to their ends.
CEILINGS = {"count": 200, "viewport_resolution": 36, "render_resolution": 36, "resolution": 20}
CEILINGS |= {"trees": 20, "triangles": 300, "half_count": 12}


class User:
    """Each public method is an action. It keeps no Blender data, which undo and loading replace."""

    def __init__(self, seed, folder):
        self._random, self._path = random.Random(seed), folder / "shot.blend"
        self._library = folder / "library.blend"

    def _pick(self, accept=lambda obj: True):
        """Select one object and make it active, unless it is excluded. A script can still change it then."""
        objects = sorted(filter(accept, bpy.context.scene.objects), key=lambda obj: obj.name)
        if not objects:
            raise NothingToDoError
        chosen = self._random.choice(objects)
        layer = bpy.context.view_layer
        for obj in layer.objects:
            obj.select_set(obj == chosen)
        layer.objects.active = chosen if chosen.name in layer.objects else None
        return chosen

    def _setting(self, accept):
        obj = self._pick(lambda obj: role_of(obj) != "NONE" or FLOATER.applies_to(obj))
        owners = [part for part in PARTS if part.role == role_of(obj)] + [FLOATER] * FLOATER.applies_to(obj)
        part = self._random.choice(owners)
        group = part.group(obj)
        names = [name for name, item in declarations(part.settings_type).items() if accept(item, group)]
        if not names:
            raise NothingToDoError
        name = self._random.choice(names)
        setattr(group, name, self._value(name, declarations(part.settings_type)[name]))
        return obj, group.path_from_id(name)

    def _value(self, name, declared):
        default = declared.default
        if declared.refers:
            blocks = bpy.context.scene.objects if declared.refers == "object" else bpy.data.images
            return self._random.choice([None, *sorted(blocks, key=lambda block: block.name)])
        if isinstance(default, bool | str):
            return self._random.choice(list(declared.choices) or [False, True])
        low = declared.min if declared.soft_min is None else declared.soft_min
        high = CEILINGS.get(name, declared.soft_max or declared.max)
        if isinstance(default, int):
            return self._random.randint(int(low), int(high))
        values = [self._random.uniform(max(low, -50), min(high, 500)) for _ in np.ravel(default)]
        return values if isinstance(default, tuple) else values[0]

    def _place(self):
        return [self._random.uniform(-reach, reach) for reach in (8, 8, 1)]

    def add_part(self):
        name = self._random.choice([part.name for part in PARTS] + ["water"] * 3)
        kind = {"kind": self._random.choice([*KINDS, "OCEAN", "OCEAN"])} if name == "water" else {}
        bpy.context.scene.cursor.location = self._place()
        add(name, **SMALL.get(name, {}), **kind)

    def add_own_object(self):
        if self._random.random() < 0.3:
            add_camera((*self._place()[:2], 5))
        else:
            bpy.ops.mesh.primitive_cube_add(location=self._place())
            bpy.ops.wave_scene.make_float()

    def make_float(self):
        self._pick(lambda obj: not any(is_keyed(obj, f"wave_scene.floater.{name}") for name in FLOATING))
        bpy.ops.wave_scene.make_float(density=self._random.uniform(100, 1200))

    def make_obstacle(self):
        bpy.ops.mesh.primitive_cube_add(size=3, location=self._place())
        bpy.ops.wave_scene.make_obstacle()

    def make_wet(self):
        obj = self._pick(lambda obj: role_of(obj) == "NONE")
        bpy.ops.wave_scene.make_wet(remove=WETTING.applies_to(obj))

    def delete(self):
        self._pick()
        bpy.ops.object.delete()

    def clear_up(self):
        doomed = surplus(bpy.context.scene) or [obj for obj in bpy.context.scene.objects if problem_of(obj)]
        if not doomed:
            raise NothingToDoError
        for obj in doomed:
            if self._random.random() < 0.3:
                bpy.data.objects.remove(obj)

    def duplicate(self):
        self._pick()
        bpy.ops.object.duplicate()

    def duplicate_linked(self):
        self._pick()
        bpy.ops.object.duplicate(linked=True)

    def copy(self):
        bpy.context.scene.collection.objects.link(self._pick().copy())

    def rename(self):
        self._pick().name = self._random.choice(["A", "Water", "Zz", 'Bø "1" [x]', "海"])

    def move(self):
        obj = self._pick()
        path = self._random.choice(["location", "rotation_euler", "scale"])
        setattr(obj, path, self._place() if path == "location" else np.abs(self._place()) / 8 + 0.3)
        if is_keyed(obj, path) or self._random.random() < 0.5:
            key(obj, path)

    def parent(self):
        child = self._pick()
        child.parent = self._random.choice([None, *independent_of(child)])

    def edit_mesh(self):
        obj = self._pick(lambda obj: obj.type == "MESH" and len(obj.data.vertices) and obj.visible_get())
        # The bpy module brings it.
        import bmesh

        bpy.ops.object.mode_set(mode="EDIT")
        mesh = bmesh.from_edit_mesh(obj.data)
        vertex = self._random.choice(mesh.verts[:])
        if self._random.random() < 0.3:
            mesh.verts.remove(vertex)
        else:
            vertex.co.z += 0.5
        bmesh.update_edit_mesh(obj.data)
        bpy.ops.object.mode_set(mode="OBJECT")

    def rebuild(self):
        is_any = self._random.random() < 0.3
        self._pick(lambda obj: role_of(obj) != "NONE" and (is_any or problem_of(obj)) and obj.visible_get())
        bpy.ops.wave_scene.rebuild()

    def change_setting(self):
        obj, path = self._setting(lambda declared, group: declared.shown(group))
        # Blender itself drops a change to a keyed value at the next frame.
        if is_keyed(obj, path):
            key(obj, path)

    def key_setting(self):
        obj, path = self._setting(lambda declared, group: declared.keyframable and declared.shown(group))
        key(obj, path)

    def change_frame(self):
        bpy.context.scene.frame_set(self._random.randint(1, LAST_FRAME))

    def undo(self):
        if bpy.ops.ed.undo.poll():
            bpy.ops.ed.undo()

    def redo(self):
        self.undo()
        if bpy.ops.ed.redo.poll():
            bpy.ops.ed.redo()

    def save(self):
        bpy.ops.wm.save_as_mainfile(filepath=str(self._path), compress=False)

    def reopen(self):
        self.save()
        self._library.write_bytes(self._path.read_bytes())
        bpy.ops.wm.open_mainfile(filepath=str(self._path))

    def append(self):
        if not self._library.exists():
            raise NothingToDoError
        with bpy.data.libraries.load(str(self._library)) as (source, _):
            names = sorted(name for name in source.objects if not name.startswith((".", "Wave Scene")))
        if names:
            bpy.ops.wm.append(directory=f"{self._library}/Object/", filename=self._random.choice(names))

    def switch_scene(self):
        if len(bpy.data.scenes) < 2:
            bpy.data.scenes.new("Second").frame_end = LAST_FRAME
        other = next(scene for scene in bpy.data.scenes if scene != bpy.context.scene)
        if self._random.random() < 0.3 and (shared := self._pick()).name not in other.objects:
            other.collection.objects.link(shared)
        bpy.context.window.scene = other

    def switch_view_layer(self):
        scene = bpy.context.scene
        if len(scene.view_layers) < 2:
            scene.view_layers.new("Second")
        bpy.context.window.view_layer = self._random.choice(scene.view_layers[:])
        scene.view_layers[1].use = self._random.random() < 0.8
        # In a window the message bus does this; click_and_play.py tests that.
        bpy.context.view_layer.update()
        scene.update_tag()

    def collect(self):
        obj, collections = self._pick(lambda obj: not obj.rigid_body), bpy.context.scene.collection.children
        if len(collections) < 2:
            put_in_collection(obj)
        else:
            for collection in obj.users_collection:
                collection.objects.unlink(obj)
            self._random.choice(collections[:]).objects.link(obj)

    def exclude(self):
        layers = self._random.choice(bpy.context.scene.view_layers[:]).layer_collection.children
        if not layers:
            raise NothingToDoError
        layer = self._random.choice(layers[:])
        owner, name = self._random.choice(
            [
                *[(layer, "exclude")] * 3,
                (layer.collection, "hide_render"),
                (layer.collection, "hide_viewport"),
            ]
        )
        setattr(owner, name, not getattr(owner, name) and self._random.random() < 0.7)

    def hide(self):
        obj, path = self._pick(), self._random.choice(["hide_render", "hide_viewport"])
        setattr(obj, path, not getattr(obj, path) and self._random.random() < 0.7)
        if is_keyed(obj, path) or self._random.random() < 0.2:
            key(obj, path)

    def add_rigged_boat(self):
        bpy.ops.mesh.primitive_cube_add(location=self._place(), scale=(2, 1, 0.5))
        hull = bpy.context.object
        bpy.ops.object.armature_add()
        rig = hull.parent = bpy.context.object
        if self._random.random() < 0.3:
            hull.parent_type, hull.parent_bone = "BONE", "Bone"
        else:
            hull.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
            hull.modifiers.new("Armature", "ARMATURE").object = rig
        chosen = self._random.choice([rig, rig, hull])
        self._pick(lambda obj: obj == chosen)
        bpy.ops.wave_scene.make_float()

    def pose(self):
        rig = self._pick(lambda obj: obj.type == "ARMATURE")
        rig.pose.bones[0].location = self._place()
        key(rig, 'pose.bones["Bone"].location')

    def constrain(self):
        obj = self._pick(lambda obj: FLOATER.applies_to(obj) or obj.type == "CAMERA")
        targets = [other for other in independent_of(obj) if FLOATER.applies_to(other)]
        for constraint in [item for item in obj.constraints if not item.name.startswith("Wave Scene")]:
            obj.constraints.remove(constraint)
        if targets:
            kind = self._random.choice(["LIMIT_DISTANCE", "COPY_LOCATION", "TRACK_TO", "COPY_ROTATION"])
            constraint = obj.constraints.new(kind)
            constraint.target = self._random.choice(targets)
            if kind == "LIMIT_DISTANCE":
                constraint.distance = 3

    def add_modifier(self):
        obj = self._pick(lambda obj: obj.type == "MESH" and role_of(obj) in ("NONE", "TERRAIN"))
        modifier = obj.modifiers.get("Smooth") or obj.modifiers.new("Smooth", "SMOOTH")
        modifier.show_viewport = self._random.random() < 0.7

    def cut(self):
        markers = bpy.context.scene.timeline_markers
        if len(markers) > 2:
            markers.remove(markers[0])
        camera = self._pick(lambda obj: obj.type == "CAMERA")
        markers.new("Cut", frame=self._random.randint(1, LAST_FRAME)).camera = camera

    def bake(self):
        if any(map(problem_of, bpy.context.scene.objects)) and self._random.random() < 0.9:
            raise NothingToDoError
        self.save()
        bpy.ops.wave_scene.bake()

    def free_bake(self):
        bpy.ops.wave_scene.free_bake()

    def render(self):
        """Every view layer must get the same objects, and the floaters that the viewport shows."""
        scene = bpy.context.scene
        if self._random.random() < 0.6:
            raise NothingToDoError
        if not scene.camera:
            add_camera((*self._place()[:2], 5))
        seen = {obj.name: {"pose": appearance(obj)["pose"]} for obj in shown_objects(scene)}
        for layer, objects in rendered_layers(scene.frame_current).items():
            for name in objects.keys() & seen.keys():
                before = objects[name] | seen[name]
                assert not differences(before, objects[name]), f"'{name}' differs in the layer {layer}"
                seen[name] = before

    def _next(self):
        if surplus(bpy.context.scene):
            return "clear_up"
        names = [name for name in vars(User) if not name.startswith("_")]
        return self._random.choice(names + ["add_part", "change_setting", "key_setting", "change_frame"] * 2)


class NothingToDoError(Exception):
    """The scene has nothing that the action applies to."""


def surplus(scene):
    """The objects of which there are too many for a quick run."""
    parts = [obj for obj in scene_objects(scene) if role_of(obj) != "NONE"]
    oceans = [obj for obj in with_role(scene, "WATER") if obj.wave_scene.water.kind == "OCEAN"]
    others = [obj for obj in scene.objects if role_of(obj) == "NONE"]
    limits = ((oceans, MOST_OCEANS), (parts, MOST_PARTS), (others, 16))
    return next((sorted(group, key=lambda obj: obj.name) for group, most in limits if len(group) > most), [])


def independent_of(obj):
    """The objects that `obj` can follow with no cycle."""

    def follows(other):
        targets = [other.parent, *(getattr(item, "target", None) for item in other.constraints)]
        targets += [item.object for item in other.modifiers if item.type == "ARMATURE"]
        return other == obj or any(map(follows, filter(None, targets)))

    return sorted(
        (other for other in bpy.context.scene.objects if not follows(other)), key=lambda other: other.name
    )


def key(obj, path):
    obj.keyframe_insert(path)
    # Blender shows a new key on the other users of a shared action only from the next frame change.
    if obj.animation_data.action.users > 1:
        for scene in sorted(bpy.data.scenes, key=lambda scene: scene == bpy.context.scene):
            scene.frame_set(scene.frame_current)


def is_keyed(obj, path):
    return any(curve.data_path == path for curve in versions.fcurves(obj))


def act(user):
    """Do one action, and return its name."""
    while True:
        name = user._next()
        try:
            getattr(user, name)()
        except NothingToDoError:
            continue
        except RuntimeError as error:
            # An operator's refusal is an answer.
            if not str(error).startswith("Error: ") or "Traceback" in str(error):
                raise
        bpy.context.view_layer.update()
        if name not in ("undo", "redo"):
            bpy.ops.ed.undo_push(message=name)
        return name


def shown_objects(scene):
    return [obj for obj in scene_objects(scene) if obj.visible_get() and not problem_of(obj)]


def differences(before, after):
    return [
        name
        for name, values in after.items()
        if np.shape(before.get(name)) != values.shape or not np.allclose(before[name], values, 1e-4, 1e-3)
    ]


def faults(scene):
    """What differs once the frame has been left and the caches about the scene are gone."""
    shown = {obj: appearance(obj) for obj in shown_objects(scene)}
    found = [problem_of(obj) for obj in scene.objects if problem_of(obj).startswith("Unexpected")]
    hidden = [
        obj for obj in scene.objects if key_of(obj) in ("Wave Scene Origin", "Wave Scene Render Quality")
    ]
    found += [f"The helper '{obj.name}' is in the scene" for obj in hidden]
    number = scene.frame_current
    scene.frame_set(number % LAST_FRAME + 1)
    caches.reset()
    if number % 3 == 0:
        # An edit that changes nothing, on another frame.
        scene.update_tag()
        bpy.context.view_layer.update()
    scene.frame_set(number)
    for obj, before in shown.items():
        for name in differences(before, appearance(obj)):
            found.append(f"'{obj.name}' ({role_of(obj)}) has a stale or broken {name}. {problem_of(obj)}")
    return found


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_thousand_actions_leave_no_traceback_and_nothing_stale(
    scene, seed, tmp_path, capfd, caplog, monkeypatch
):
    # A sea bed as coarse as these terrains.
    monkeypatch.setattr(seabed, "_SAMPLES", 48)
    scene.frame_end = LAST_FRAME
    bpy.ops.ed.undo_push()
    user, done, found = User(seed, tmp_path), [], []
    while len(done) < ACTIONS and len(found) < 10:
        done.append(act(user))
        new = faults(bpy.context.scene)
        printed = "".join(capfd.readouterr()) + caplog.text
        caplog.clear()
        new += [printed] if "Traceback" in printed else []
        found += [f"Action {len(done)}, after {', '.join(done[-3:])}: {fault}" for fault in new]
    assert not found, "\n".join(found)
    assert set(done) == {name for name in vars(User) if not name.startswith("_")}
