"""The lit cube: its twelve triangles, and the settings of its four lights. Places are in its own space."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from .arrays import Array, Vector3
from .settings import setting


def _switch(panel: str) -> Any:
    return setting(True, f"Switch the {panel.lower()} on", label="On", panel=panel)


def _color(default: Vector3, panel: str) -> Any:
    return setting(default, f"Colour of the {panel.lower()}", label="Color", unit="color", panel=panel)


def _power(default: float, panel: str) -> Any:
    return setting(
        default,
        "As for Blender's own lights",
        label="Power",
        unit="W",
        min=0.0,
        max=1e9,
        soft_max=1e4,
        panel=panel,
    )


def _position(default: Vector3, panel: str) -> Any:
    return setting(default, "Where it is, from the cube's middle", label="Position", unit="m", panel=panel)


def _direction(default: Vector3, panel: str) -> Any:
    return setting(default, "The way that it shines", label="Direction", unit="direction", panel=panel)


def _range(panel: str) -> Any:
    return setting(40.0, "It lights nothing further away", label="Range", unit="m", min=0.01, panel=panel)


def _cone(degrees: float, tooltip: str, label: str) -> Any:
    return setting(math.radians(degrees), tooltip, label=label, unit="rad", min=0.0, max=math.pi, panel=_SPOT)


_POINT, _SPOT, _SUN, _AMBIENT = "Point Light", "Spot Light", "Directional Light", "Ambient Light"


@dataclass(frozen=True)
class LitCubeSettings:
    smooth: bool = setting(False, "Shade with normals that the faces at a corner share", rebuilds=True)
    specular: float = setting(0.0, "Strength of highlights; 0 for none", unit="factor")

    point: bool = _switch(_POINT)
    point_color: tuple[float, float, float] = _color((1.0, 0.55, 0.25), _POINT)
    point_power: float = _power(120.0, _POINT)
    point_position: tuple[float, float, float] = _position((0.6, -2.8, 0.6), _POINT)
    point_range: float = _range(_POINT)
    point_attenuation: tuple[float, float, float] = setting(
        (0.0, 0.0, 1.0),
        "Light is divided by constant + linear × distance + quadratic × distance²",
        label="Attenuation",
        min=0.0,
        soft_max=2.0,
        panel=_POINT,
    )

    spot: bool = _switch(_SPOT)
    spot_color: tuple[float, float, float] = _color((0.25, 0.55, 1.0), _SPOT)
    spot_power: float = _power(500.0, _SPOT)
    spot_position: tuple[float, float, float] = _position((4.0, 0.0, 2.0), _SPOT)
    spot_direction: tuple[float, float, float] = _direction((-3.0, 0.0, -1.8), _SPOT)
    spot_inner: float = _cone(18, "The full angle within which it is at full strength", "Inner Cone")
    spot_outer: float = _cone(30, "The full angle outside which it is dark", "Outer Cone")
    spot_range: float = _range(_SPOT)

    directional: bool = _switch(_SUN)
    directional_color: tuple[float, float, float] = _color((1.0, 0.97, 0.9), _SUN)
    directional_strength: float = setting(
        1.0, "In watts per square metre, as for a sun", label="Strength", min=0.0, soft_max=10.0, panel=_SUN
    )
    directional_direction: tuple[float, float, float] = _direction((0.3, 0.2, -1.0), _SUN)

    ambient: bool = _switch(_AMBIENT)
    ambient_color: tuple[float, float, float] = _color((0.04, 0.045, 0.06), _AMBIENT)


def cube() -> tuple[Array, Array]:
    """Eight vertices, and twelve triangles that face outwards.

    The diagonals meet at four alternate corners. Each corner then has as many triangles on each of its
    three sides, so the sum of their normals is the normal that Blender shades with.
    """
    vertices = np.array(list(product((-1.0, 1.0), repeat=3)))
    triangles = []
    for corner in np.flatnonzero(vertices.prod(axis=1) > 0):
        for first, second in ((1, 2), (2, 4), (4, 1)):
            triangles.append((corner, corner ^ second, corner ^ first))
    return vertices, np.array(triangles)


def spot_blend(inner: float, outer: float) -> float:
    """Blender's blend for two full angles: the share of the cone, in cosines, over which light fades."""
    edge = math.cos(outer / 2)
    return (math.cos(min(inner, outer) / 2) - edge) / max(1 - edge, 1e-9)


def gain(attenuation: Vector3, distance: float) -> float:
    """Attenuated light over inverse-square light, at a distance."""
    constant, linear, quadratic = attenuation
    return distance**2 / (constant + linear * distance + quadratic * distance**2)
