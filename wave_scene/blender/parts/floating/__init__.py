"""Objects that float."""

from ...engine import migrations
from . import format_3

migrations.add_step(3, format_3.migrate)
