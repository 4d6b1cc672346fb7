"""The terrain's own buttons."""

from bpy.types import Object, UILayout

classes = ()


def draw(layout: UILayout, obj: Object) -> None:
    pass


# Classes mixed into a part's add operator, by part name.
ADD_MIXINS: dict[str, tuple[type, ...]] = {}
