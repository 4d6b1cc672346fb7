"""Wave Scene: oceans, terrain and things that float, for Blender.

Blender is imported only on use, so that `wave_scene.core` works without it.
"""


def register() -> None:
    """Turn the add-on on."""
    from . import ui

    ui.register()


def unregister() -> None:
    """Turn the add-on off."""
    from . import ui

    ui.unregister()
