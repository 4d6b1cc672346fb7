"""`save_with_release.py SOURCE FOLDER` saves shot.blend and a baked copy with the add-on in SOURCE.

It uses public names alone, so that it runs with any release.
"""

import os
import sys

import bpy
import numpy as np

source, folder = sys.argv[-2:]
sys.path.insert(0, source)
bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
__import__("wave_scene").register()
scene, operators = bpy.context.scene, bpy.ops.wave_scene
scene.frame_end = 3


def add(part, place=(0, 0, 0), **settings):
    scene.cursor.location = place
    getattr(operators, f"add_{part}")(**settings)
    return bpy.context.object


def key(owner, name, first, last):
    for number, value in ((1, first), (3, last)):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=number)


def group_input(obj, name):
    return next(node for node in obj.active_material.node_tree.nodes if node.type == "GROUP").inputs[name]


def shown():
    found = {}
    for number in (3, 1):
        scene.frame_set(number)
        for name in ("Water", "Terrain", "Boat", "Crate", "Fountain"):
            obj = scene.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
            found[f"{name} {number}"] = [obj.matrix_world @ vertex.co for vertex in obj.data.vertices]
    return found


bpy.ops.object.camera_add(location=(0, -20, 4), rotation=(1.4, 0, 0))
scene.camera = bpy.context.object
terrain = add("terrain", (0, 150, 0), resolution=24, size=200, height=20, seed=2, trees=5, holes=True)
terrain.data.vertices[300].co.z += 7
paint = terrain.active_material.node_tree.nodes["Type Map"].image
paint.pixels[:4] = (0.5, 0.5, 0.5, 1.0)
# Older than the sea, but after it by name.
add("water", (0, -200, 5), kind="LINEAR", half_count=4, murk=1).name = "Water B"
water = add("water", viewport_resolution=32, render_resolution=32, seed=3, loop_seconds=5)
key(water.wave_scene.water, "wind_speed", 12, 15)
key(water.wave_scene.water, "clarity", 1, 2)
key(water.wave_scene.water, "color", (0.002, 0.02, 0.05), (0.002, 0.1, 0.05))
group_input(water, "Foam Color").default_value = (1, 0, 0, 1)
add("water", (0, -200, 9), kind="RADIAL", half_count=4)
add("crate", (4, 0, 0))
add("lit_cube", (-6, 0, 8))
add("sky")
add("rain", count=50, amount=1)
add("spray", count=200)
add("car", (0, 150, 0))
add("fountain", (0, 5, 8), count=100, basin=1, look="WATER")
add("fountain", (0, 9, 8), count=100, look="PLAIN")
bpy.ops.curve.primitive_bezier_circle_add(radius=9, location=(0, 0, 0))
path = bpy.context.object
key(path.data, "eval_time", 0, 1)
bpy.ops.mesh.primitive_cube_add(location=(0, 0, 0), scale=(2, 0.8, 0.5))
bpy.context.object.name = "Boat"
bpy.context.object.constraints.new("FOLLOW_PATH").target = path
operators.make_float(density=300)
np.savez(f"{folder}/shot.npz", **shown())
bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/shot.blend")

bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/baked.blend")
operators.bake()
np.savez(f"{folder}/baked.npz", **shown())
bpy.ops.wm.save_mainfile()
os._exit(0)
