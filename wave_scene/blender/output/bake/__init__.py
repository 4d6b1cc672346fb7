"""Records what the handler writes, and plays it back with Blender's own means."""

from ...engine import migrations
from . import format_1

migrations.add_step(1, format_1.migrate)
