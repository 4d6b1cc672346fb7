"""Where the add-on's panels live."""


class SidebarPanel:
    """Mix in before `bpy.types.Panel`; `bl_order` places it."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Wave Scene"
