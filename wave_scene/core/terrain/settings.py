"""What the user sets on a terrain."""

from dataclasses import dataclass

from ..settings import seed_setting, setting

SHAPES = {
    "ISLAND": "Land in the sea, with beaches, cliffs and a sea bed. Sea level is the object's origin",
    "MOUNTAINS": "A range that rises from a plain",
    "HILLS": "Rounded, rolling country",
    "CANYON": "A plateau cut by a winding river",
    "LAKE": "Mountains round a lake bed. The shore is level with the object's origin",
    "IMPORTED": "The heights of an imported file",
}
_GENERATED = {"shape": tuple(SHAPES)[:-1]}
_COASTS = {"when": {"shape": ("ISLAND", "LAKE")}, "panel": "Coast"}
MAX_TILES = 8
HOLE_SLOT = 2
PROPORTIONS = {
    "ISLAND": {"size": 900.0, "height": 80.0, "snow_line": 2500.0},
    "MOUNTAINS": {"size": 8000.0, "height": 1100.0, "snow_line": 720.0},
    "HILLS": {"size": 2000.0, "height": 130.0, "snow_line": 2500.0},
    "CANYON": {"size": 3000.0, "height": 250.0, "snow_line": 2500.0},
    "LAKE": {"size": 2400.0, "height": 260.0, "snow_line": 2500.0},
}
"""What suits each shape, for those who set none of it."""


@dataclass(frozen=True)
class TerrainSettings:
    shape: str = setting("ISLAND", "The kind of landscape", choices=SHAPES, rebuilds=True)
    seed: int = seed_setting("Picks the landforms, which are the same at any resolution", when=_GENERATED)
    resolution: int = setting(
        512, "Vertices a side", min=2, max=2049, soft_max=1024, rebuilds=True, when=_GENERATED
    )
    size: float = setting(
        900.0, "The longer side. An island spans about 60% of it", unit="m", min=0.01, max=5e7, soft_max=2e4
    )
    height: float = setting(
        80.0,
        "The summit above sea level or the plain; for an imported terrain, above its lowest point",
        unit="m",
        min=0.0,
        max=1e7,
        soft_max=4000.0,
    )
    erosion: float = setting(
        1.0, "From plain noise to a landscape carved by its rivers", unit="factor", when=_GENERATED
    )

    beaches: float = setting(
        0.6, "How much of the coast is sand; the rest is cliff", unit="factor", **_COASTS
    )
    shelf_width: float = setting(
        70.0, "How far the shallows reach from the shore", unit="m", min=0.0, max=1e5, soft_max=500, **_COASTS
    )
    depth: float = setting(
        30.0, "How deep the bed lies beyond the shallows", unit="m", min=0.0, max=1e4, soft_max=200, **_COASTS
    )

    sea_depth: float = setting(
        0.0,
        "Gives a bed this deep to a sea that the file has as a flat at 0 m",
        unit="m",
        min=0.0,
        max=1e4,
        soft_max=200,
        when={"shape": ("IMPORTED",)},
    )

    blend: str = setting(
        "NATURAL",
        "How the material lays the tiles",
        choices={
            "NATURAL": "At true size, with no visible repeat and no stretching on cliffs",
            "CLASSIC": "Each tile 32 times across, blended by the type map alone",
        },
        static=True,
        panel="Surface",
    )
    snow_line: float = setting(
        2500.0, "Snow lies above this height", unit="m", min=-1e4, max=1e7, soft_max=5000, panel="Surface"
    )
    tile_size: float = setting(
        4.0,
        "The width of a tile",
        unit="m",
        min=0.001,
        max=1e5,
        when={"blend": ("NATURAL",)},
        panel="Surface",
    )
    forest: float = setting(0.7, "How much of the grass is wooded", unit="factor", panel="Surface")
    trees: int = setting(
        0,
        "At most this many trees stand in the forest, with palms, shrubs and boulders in proportion",
        min=0,
        max=500_000,
        soft_max=50_000,
        static=True,
        panel="Surface",
    )
    conifers: float = setting(
        0.0,
        "The share of conifers. With none, palms line the beaches",
        unit="factor",
        static=True,
        panel="Surface",
    )
    corals: int = setting(
        0,
        "At most this many corals and sponges grow in patches, from 2.5 to 16 m under the terrain's origin",
        min=0,
        max=500_000,
        soft_max=50_000,
        static=True,
        is_late=True,
        panel="Surface",
    )
    atlas: str = setting(
        "",
        "Square tiles, stacked from the top. Empty: sand, grass, rock and snow",
        refers="image",
        panel="Surface",
    )
    tile_count: int = setting(4, "Tiles in the atlas", min=1, max=MAX_TILES, static=True, panel="Surface")
    type_map: str = setting(
        "",
        "A grey image whose value picks the tile. Empty: by height, slope and flow, under what you paint",
        refers="image",
        panel="Surface",
    )

    triangles: int = setting(
        0,
        "At most this many, spent where the shape needs them; games want about 40,000. 0: the whole grid",
        label="Triangle Budget",
        min=0,
        max=500_000,
        rebuilds=True,
        panel="Mesh",
    )
    diagonals: str = setting(
        "UNIFORM",
        "How each cell is split into two triangles",
        choices={"UNIFORM": "All one way", "ALTERNATING": "The other way in every second row"},
        rebuilds=True,
        panel="Mesh",
    )
    collider: bool = setting(
        False, "Rigid bodies collide with the visible triangles", static=True, panel="Mesh"
    )
    holes: bool = setting(
        False, "Faces in the third material slot, index 2, are holes", static=True, panel="Mesh"
    )
