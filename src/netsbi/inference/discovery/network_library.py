"""The library for one network, given its direction, node attributes and times."""

from collections.abc import Sequence
from dataclasses import replace

from netsbi.graphs.columns import DIRECTION, get_waves
from netsbi.inference.column_options import list_network_mechanisms
from netsbi.priors.distributions import Uniform
from netsbi.readers.network import Network
from netsbi.simulators.engine.mechanism import Mechanism
from netsbi.simulators.library.model import Library, build_library
from netsbi.simulators.library.prior import get_library_weight_name
from netsbi.simulators.mechanisms import attachment, closure, direction

_EVEN_ODDS_WEIGHT = Uniform(-1, 1)
_ALWAYS_OFF = Uniform(-1, 0)
# The other built-in mechanisms need arriving nodes, or hidden state that would be unrelated to the
# first wave, or they remove edges as the dissolution stage does.
_WAVE_MECHANISMS = (attachment.random_attachment, attachment.negative_preferential_attachment)
# With directions, the directed mechanisms replace these.
_UNDIRECTED_WAVE_MECHANISMS = (
    attachment.preferential_attachment,
    closure.closure,
    attachment.rich_club,
)
_MODIFIERS_WITHOUT_WAVES = ("founder_level", "missed_edges")


def build_network_library(network: Network, user_mechanisms: Sequence[Mechanism]) -> Library:
    """Return the library with the user's mechanisms, and with those of the network's options.

    The options ask whether `reciprocity` and the attributes' mechanisms are at work, so these are
    on with probability ½. So is each mechanism of the smaller library of waves.

    Raises:
        InputError: Two mechanisms or two parameters have the same name.
    """
    column_mechanisms = list_network_mechanisms(network)
    extra_mechanisms = list(dict.fromkeys([*column_mechanisms, *user_mechanisms]))
    if get_waves(network.batch):
        is_directed = DIRECTION in network.batch.arc_columns
        built_in = [*_WAVE_MECHANISMS, *(() if is_directed else _UNDIRECTED_WAVE_MECHANISMS)]
        library = build_library(extra_mechanisms=extra_mechanisms, built_in_mechanisms=built_in)
        even_names = library.mechanism_names
        distributions = dict.fromkeys(_MODIFIERS_WITHOUT_WAVES, _ALWAYS_OFF)
    else:
        library = build_library(extra_mechanisms=extra_mechanisms)
        even_names = [
            mechanism.name
            for mechanism in column_mechanisms
            if mechanism.attributes or mechanism is direction.reciprocity
        ]
        distributions = {}
    distributions |= {get_library_weight_name(name): _EVEN_ODDS_WEIGHT for name in even_names}
    return replace(library, prior=library.prior.with_distributions(distributions))
