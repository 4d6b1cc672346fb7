"""Video from finished frames, because an interrupted video cannot be continued."""

from pathlib import Path

import bpy
from bpy.types import Scene

from ...engine.quiet import quietly
from ...lib import versions

_TOP_CHANNEL = 128


def picture_size(scene: Scene) -> tuple[int, int]:
    render = scene.render
    width, height = render.resolution_x, render.resolution_y
    return width * render.resolution_percentage // 100, height * render.resolution_percentage // 100


def has_odd_size(scene: Scene) -> bool:
    """The common codecs keep colour at half resolution, and refuse an odd size."""
    return scene.render.is_movie_format and any(side % 2 for side in picture_size(scene))


def make_size_even(scene: Scene) -> None:
    render = scene.render
    render.resolution_x, render.resolution_y = (side + side % 2 for side in picture_size(scene))
    render.resolution_percentage = 100


def split_off_encoder(scene: Scene) -> Scene:
    """Make `scene` write lossless pictures, and return a copy that keeps its video and sound settings."""
    encoder = scene.copy()
    pictures, video = scene.render.image_settings, encoder.render.image_settings
    versions.set_movie_output(pictures, False)
    pictures.color_mode = video.color_mode
    pictures.color_depth = "8" if video.color_depth in ("8", "") else "16"
    return encoder


def encode(encoder: Scene, frames: list[Path], folder: Path) -> Path:
    """Write the video in `folder`. The pictures are final, so all that would change them is turned off."""
    render, view = encoder.render, encoder.view_settings
    encoder.animation_data_clear()
    strips = versions.strips(encoder.sequence_editor or encoder.sequence_editor_create())
    strip = strips.new_image("Frames", str(frames[0]), _TOP_CHANNEL, encoder.frame_start)
    for path in [path for path in frames for _ in range(encoder.frame_step)][1:]:
        strip.elements.append(path.name)
    strip.blend_type = "REPLACE"
    render.resolution_x, render.resolution_y = bpy.data.images.load(str(frames[0])).size
    render.resolution_percentage = 100
    render.use_sequencer = render.use_overwrite = True
    render.use_compositing = render.use_stamp = render.use_border = False
    render.dither_intensity = 0.0
    render.image_settings.color_management = "FOLLOW_SCENE"
    encoder.display_settings.display_device = "sRGB"
    view.view_transform, view.look, view.exposure, view.gamma = "Standard", "None", 0.0, 1.0
    view.use_curve_mapping = False
    versions.reset_white_balance(view)
    render.filepath = str(folder / "movie")
    with quietly():
        bpy.ops.render.render(animation=True, scene=encoder.name)
    return Path(render.frame_path())
