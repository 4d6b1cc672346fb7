"""Water objects and their materials."""

from ...engine import migrations
from . import format_2

migrations.add_step(2, format_2.migrate)
