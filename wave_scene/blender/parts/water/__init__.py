"""Water objects and their materials."""

from ...engine import migrations
from . import format_2, format_3

migrations.add_step(2, format_2.migrate)
migrations.add_step(3, format_3.migrate)
