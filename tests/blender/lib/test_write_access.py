import bpy
import numpy as np
from helpers import add, evaluated


def test_a_frame_is_written_while_blender_forbids_writes(scene):
    """An operator's poll has the ban that the render's thread meets while the window draws."""
    crate = add("crate")
    scene.frame_set(30)
    expected = np.array(evaluated(crate).matrix_world)
    scene.frame_set(1)
    seen = []

    class TEST_OT_banned(bpy.types.Operator):
        bl_idname = "test.banned"
        bl_label = "Banned"

        @classmethod
        def poll(cls, context):
            try:
                crate.color = (0, 0, 0, 0)
            except AttributeError:
                context.scene.frame_set(30)
                seen.append(np.array(crate.matrix_world))
            return False

    bpy.utils.register_class(TEST_OT_banned)
    bpy.ops.test.banned.poll()
    bpy.utils.unregister_class(TEST_OT_banned)
    assert np.array_equal(seen, [expected])
