"""Records what the handler writes, and plays it back with Blender's own means."""

from ...engine import editing, migrations
from . import format_1, format_2
from .curves import NAME

migrations.add_step(1, format_1.migrate)
migrations.add_step(2, format_2.migrate)
editing.HIDDEN_HELPERS.add(NAME)
