"""From the spray of format 3, whose vertices were single drops. A baked one goes on showing those."""

from bpy.types import Object

from ...lib import meshes, startup_file, stock
from . import points, whitewater
from .spray import SPRAY


def migrate(objects: list[Object]) -> None:
    for obj in filter(SPRAY.applies_to, objects):
        for name, data_type in whitewater.ATTRIBUTES.items():
            meshes.add_attribute(obj.data, name, data_type)
        # Linked data must not come to use local data.
        if obj.library or obj.data.library:
            continue
        for modifier in points.modifiers_of(obj, points.KEY):
            if not stock.is_edited(modifier.node_group):
                modifier.node_group, obj.visible_shadow = whitewater.nodes(), True
        whitewater.paint(obj)
        for scene in obj.users_scene:
            startup_file.allow_mist(scene)
