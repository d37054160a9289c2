"""The mechanisms paper's two mixtures."""

from netsbi.simulators.engine.mixture import compose
from netsbi.simulators.engine.mixture_options import MixtureOptions
from netsbi.simulators.mechanisms import attachment, rewiring

GROWTH = (
    attachment.random_attachment,
    attachment.preferential_attachment,
    attachment.negative_preferential_attachment,
)
EVOLUTION = (
    rewiring.triangle_formation,
    rewiring.disassortative_rewiring,
    rewiring.preferential_rewiring,
)

edgewise = compose(name="edgewise", growth=GROWTH, evolution=EVOLUTION)
"""Growth and rewiring, with a mechanism drawn for each edge."""

nodewise = compose(
    name="nodewise", growth=GROWTH, evolution=EVOLUTION, options=MixtureOptions(draw="node")
)
"""As edgewise, with one growth mechanism for all of a node's links."""
