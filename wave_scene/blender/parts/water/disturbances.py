"""What floaters and obstacles do to an ocean's vertices."""

import numpy as np
from bpy.types import Object

from ....core.floating import bow_wave, contact, impacts, wake
from ....core.obstacles import standing
from ....core.water.layout import Layout
from ....core.water.sea import Sea, Sheet
from ...engine.frame import Frame
from ...world import bodies


def apply(sheet: Sheet, layout: Layout, sea: Sea, obj: Object, frame: Frame) -> list[impacts.Rings]:
    vessels, struck = bodies.stirring(obj, frame)
    rings = [impacts.add_rings(sheet, layout, impact) for impact in struck]
    obstacles = bodies.obstruction().in_the_way(obj, frame)
    for some, ways in (
        (obstacles.fixed, np.zeros(len(obstacles.fixed))),
        (obstacles.moving, np.array(obstacles.ways)),
    ):
        if some:
            standing.disturb(sheet, layout, sea, some, ways)
    for vessel in vessels:
        wake.add_wake(sheet, layout, sea, vessel)
    # After every wake, as this also keeps them off the deck.
    for vessel in vessels:
        bow_wave.add_bow_wave(sheet, layout, sea, vessel)
    for group in bodies.buoyancy().afloat_on(obj, frame):
        contact.disturb(sheet, layout, sea, group.batch, group.poses, group.ways)
    return rings
