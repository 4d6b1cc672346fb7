"""The material of oceans and pools: one group, with a surface and a volume for each engine."""

from bpy.types import Material

from ...lib import stock
from ...lib.datablocks import key_of
from ...lib.nodes import Graph, Node
from ...lib.stock import node_group
from ...world.passes import FOAM, WATER_DEPTH
from . import in_cycles, in_eevee
from .readings import Readings

_KEY, _CYCLES_VOLUME = "Wave Scene Ocean", "Cycles Volume"
_NEEDS = {
    "displacement_method": "DISPLACEMENT",
    # EEVEE must not cull the surface while it sees the casing.
    "max_vertex_displacement": 1000.0,
    "use_raytrace_refraction": True,
    "thickness_mode": "SLAB",
    "volume_intersection_method": "ACCURATE",
}


@node_group(_KEY, version=4)
def _ocean(graph: Graph) -> None:
    site = Readings(graph)
    for prefix, recipe, words in (("", in_eevee.ocean, ()), ("Cycles ", in_cycles.ocean, ("Cycles",))):
        shaded = site.nested(recipe, **site.ripples(*words))
        for name, kind in (("Shader", "Shader"), ("Volume", "Shader"), ("Displacement", "Vector")):
            graph.output(prefix + name, shaded[name], kind)
    is_water = (site.is_casing + site.is_in_hull).below(0.5)
    for name, value in ((FOAM, site.cover), (WATER_DEPTH, site.depth)):
        graph.node("OutputAOV", {"Value": value * is_water}, aov_name=name)


def add_outputs(water: Node) -> None:
    graph = water.graph
    for target, prefix in (("EEVEE", ""), ("CYCLES", "Cycles ")):
        links = {
            "Surface": f"{prefix}Shader",
            "Volume": f"{prefix}Volume",
            "Displacement": f"{prefix}Displacement",
        }
        output = graph.node(
            "OutputMaterial", {name: water[link] for name, link in links.items()}, target=target
        )
        if target == "EEVEE":
            # With no thickness, a ray is bent once, as it is when it enters deep water.
            graph.connect(graph.math("ADD", 0.0, 0.0), output.node.inputs["Thickness"])


@stock.material(_KEY, version=2, needs=_NEEDS, diffuse_color=(0.02, 0.14, 0.25, 1.0), roughness=0.15)
def ocean_material(graph: Graph) -> None:
    add_outputs(graph.group(_ocean()))


@stock.material("Wave Scene Pool", needs=_NEEDS, diffuse_color=(0.1, 0.45, 0.6, 1.0), roughness=0.1)
def pool_material(graph: Graph) -> None:
    add_outputs(graph.group(_ocean(), {"Floor": 0.0, "Bed Color": (0.45, 0.62, 0.7)}))


def has_volume(material: Material | None) -> bool:
    """Whether it shows the stock water in Cycles, which lets light through, and reads the object's colour."""
    links = material.node_tree.links if material and material.node_tree else ()
    return any(
        link.from_socket.name == _CYCLES_VOLUME and key_of(getattr(link.from_node, "node_tree", None)) == _KEY
        for link in links
    )
