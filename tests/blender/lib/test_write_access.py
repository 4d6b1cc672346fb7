import threading
import time

import bpy
from helpers import add

from wave_scene.blender.lib.write_access import despite_drawing


def test_another_thread_writes_once_the_ban_ends_and_leaves_none_behind(scene):
    """An operator's poll has the ban that the render's thread meets while the window draws."""
    crate = add("crate")
    writer = threading.Thread(target=despite_drawing, args=[lambda: setattr(crate, "pass_index", 7)])
    refused = []

    class TEST_OT_banned(bpy.types.Operator):
        bl_idname = "test.banned"
        bl_label = "Banned"

        @classmethod
        def poll(cls, context):
            try:
                crate.color = (0, 0, 0, 0)
            except AttributeError:
                refused.append(True)
            writer.start()
            time.sleep(0.05)
            return False

    bpy.utils.register_class(TEST_OT_banned)
    bpy.ops.test.banned.poll()
    writer.join()
    bpy.utils.unregister_class(TEST_OT_banned)
    assert refused and crate.pass_index == 7
    crate.pass_index = 8
    assert bpy.ops.wave_scene.add_crate() == {"FINISHED"}
