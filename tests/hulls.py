"""Hulls of known lines, and courses for them."""

import math

import bpy
import numpy as np
from helpers import add, evaluated, keyframe

from wave_scene.blender.lib import versions


def select(*objects):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    return objects[0]


def calm(size=None, cells=64, **settings):
    """A bounded mirror of `size`, or an endless one."""
    bounds = {"bounded": True, "size": size} if size else {}
    return add(
        "water",
        **({"wind_speed": 0, "viewport_resolution": cells, "render_resolution": 32} | bounds | settings),
    )


def wedge(length, beam, draft, freeboard, entrance=20.0, **settings):
    """Afloat, with upright sides and a bow of that half-angle in degrees. Its stem is towards +X."""
    shoulder = length / 2 - beam / 2 / math.tan(math.radians(entrance))
    plan = [
        (length / 2, 0),
        (shoulder, beam / 2),
        (-length / 2, beam / 2),
        (-length / 2, -beam / 2),
        (shoulder, -beam / 2),
    ]
    sides = [(index, (index + 1) % 5, (index + 1) % 5 + 5, index + 5) for index in range(5)]
    mesh = bpy.data.meshes.new("Hull")
    mesh.from_pydata(
        [(x, y, z) for z in (-draft, freeboard) for x, y in plan],
        [],
        [(4, 3, 2, 1, 0), (5, 6, 7, 8, 9), *sides],
    )
    obj = bpy.data.objects.new("Hull", mesh)
    bpy.context.scene.collection.objects.link(obj)
    select(obj)
    bpy.ops.wave_scene.make_float(density=1025 * draft / (draft + freeboard), **settings)
    return obj


def sail(obj, speed, first=-9000):
    """Along +X, through the origin on frame 100."""
    keyframe(obj, "location", {number: speed * (number - 100) / 24 for number in (first, 9000)}, 0)
    bpy.context.scene.frame_set(100)
    return obj


def circle(obj, speed, radius):
    """Anticlockwise about the origin, heading along +X at (0, −radius) on frame 0."""
    pivot = bpy.data.objects.new("Pivot", None)
    bpy.context.scene.collection.objects.link(pivot)
    obj.parent, obj.location.y = pivot, -radius
    keyframe(pivot, "rotation_euler", {0: 0, 24: speed / radius}, 2)
    for curve in versions.fcurves(pivot):
        curve.extrapolation = "LINEAR"
    bpy.context.scene.frame_set(0)
    return obj


def trim_and_heel(obj):
    """In degrees: bow up, and port side down."""
    axes = evaluated(obj).matrix_world
    return np.degrees(np.arcsin([axes[2][0], -axes[2][1]]))


def block(size, place=(0, 0, 0)):
    bpy.ops.mesh.primitive_cube_add(size=1, location=place)
    bpy.context.object.scale = size
    return bpy.context.object
