"""One group between a material's shader and its output, which can be taken out again."""

from bpy.types import Material, Node

from ...lib.datablocks import key_of
from ...lib.nodes import Graph
from ...lib.stock import node_group
from ...world.haze import with_haze
from ...world.wetness import wet_band

_KEY = "Wave Scene Wet and Hazy"
_ROUGHNESS, _RAGGEDNESS = 0.14, 1.1


@node_group(_KEY)
def _coat(graph: Graph) -> None:
    shader, share = graph.input("Shader", "Shader"), {"min_value": 0.0, "max_value": 1.0}
    alpha = graph.input("Alpha", default=1.0, description="Where the material is opaque", **share)
    darkening = graph.input("Darkening", default=0.72, description="Of what is wet", **share)
    normal = graph.input("Normal", "Vector", hide_value=True)
    normal = graph.mix(normal.dot(normal).above(0.0), graph.node("NewGeometry")["Normal"], normal)
    wet, height = wet_band(graph, raggedness=_RAGGEDNESS)
    # A film of water shines only in air.
    shine = graph.node("Fresnel", {"IOR": 1.333, "Normal": normal}).out * height.smooth(-0.4, 0.0)
    film = graph.node(
        "BsdfAnisotropic",
        {"Color": shine / darkening.math("MAXIMUM", 0.3), "Roughness": _ROUGHNESS, "Normal": normal},
    )
    coated = graph.mix(wet * darkening, shader, film.out)
    graph.output("Shader", graph.mix(alpha.above(0.5), shader, with_haze(graph, coated)), "Shader")


def _coats(material: Material) -> list[Node]:
    nodes = material.node_tree.nodes if material.node_tree else ()
    return [node for node in nodes if node.type == "GROUP" and key_of(node.node_tree) == _KEY]


def put_on(material: Material) -> None:
    if _coats(material) or not material.node_tree:
        return
    graph = Graph(material.node_tree)
    ends = [
        node
        for node in graph.tree.nodes
        if node.type == "OUTPUT_MATERIAL" and node.inputs["Surface"].is_linked
    ]
    for end in ends:
        source = end.inputs["Surface"].links[0].from_socket
        coat = graph.group(_coat()).node
        coat.location, coat.select = (end.location.x, end.location.y + 190), False
        graph.tree.links.new(source, coat.inputs["Shader"])
        for name in ("Alpha", "Normal") if source.node.type == "BSDF_PRINCIPLED" else ():
            for link in source.node.inputs[name].links:
                graph.tree.links.new(link.from_socket, coat.inputs[name])
        graph.tree.links.new(coat.outputs[0], end.inputs["Surface"])


def take_off(material: Material) -> None:
    tree = material.node_tree
    for coat in _coats(material):
        sources = [link.from_socket for link in coat.inputs["Shader"].links]
        targets = [link.to_socket for link in coat.outputs[0].links]
        tree.nodes.remove(coat)
        for source in sources:
            for target in targets:
                tree.links.new(source, target)
