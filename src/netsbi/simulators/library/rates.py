"""From the library's parameters to those of its mixture.

The weights divide `edges_per_node` among the mechanisms, whose rates count edges. One parameter
then sets the density, whatever the others are.
"""

from collections.abc import Mapping

import numpy as np

from netsbi.simulators.engine.mixture import EVENT_STAGES, Mixture
from netsbi.simulators.engine.mixture_step import get_weight_name
from netsbi.simulators.library.prior import EDGES_PER_NODE, get_library_weight_name

type ColumnsByName = Mapping[str, np.ndarray]

REWIRING_MECHANISMS = ("tf", "npa_pa", "ra_pa")  # They add no edges.
POISSON_SHAPE = 1000.0  # The `growth_shape` without overdispersion.
_MAX_REWIRINGS_PER_EDGE = 3
_SHAPE_RANGE = (8, 0.3)
_MIN_COMMUNITY_COUNT = 3


def compute_mixture_columns(
    mixture: Mixture, columns: ColumnsByName, node_counts: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the mixture's parameters by name, given the library's rectified ones."""
    values = dict(columns)
    edges_per_node = columns[EDGES_PER_NODE] / (1 - columns["missed_edges"])
    rates = _divide_edges(mixture, columns, edges_per_node)
    if "household" in rates:
        # A household of 1 + Poisson(h) nodes has (h² + 2h) / (2 + 2h) edges per node.
        values["housemates"] = rates["household"] - 1 + np.hypot(rates["household"], 1)
    if "community" in rates:
        # The count is uniform in its square root: a few large communities hardly differ from none.
        max_count = np.maximum(node_counts / (3 * rates["community"] + 3), _MIN_COMMUNITY_COUNT)
        min_root = np.sqrt(_MIN_COMMUNITY_COUNT)
        root = min_root + (np.sqrt(max_count) - min_root) * columns["community_scale"]
        values["community_count"] = root**2
    for mechanism in mixture.stages["optional"]:
        values[get_weight_name("optional", mechanism, mixture.options)] = rates[mechanism.name]
    for stage in EVENT_STAGES:
        mechanisms = mixture.stages[stage]
        total_rate = np.sum([rates[mechanism.name] for mechanism in mechanisms], axis=0)
        values[f"{stage}_rate"] = total_rate
        for mechanism in mechanisms:
            weight = np.full(len(total_rate), 1 / len(mechanisms))
            np.divide(rates[mechanism.name], total_rate, out=weight, where=total_rate > 0)
            values[get_weight_name(stage, mechanism, mixture.options)] = weight
    return values | _convert_modifiers(columns, values["growth_rate"])


def _divide_edges(
    mixture: Mixture, columns: ColumnsByName, edges_per_node: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the edges per node that each mechanism adds or moves."""
    weights = {
        mechanism.name: columns[get_library_weight_name(mechanism.name)]
        for mechanism in mixture.mechanisms
    }
    adding_weight = sum(weights[name] for name in weights if name not in REWIRING_MECHANISMS)
    return {
        name: edges_per_node * np.minimum(weight / adding_weight, _MAX_REWIRINGS_PER_EDGE)
        for name, weight in weights.items()
    }


def _convert_modifiers(columns: ColumnsByName, growth_rate: np.ndarray) -> dict[str, np.ndarray]:
    dispersion = columns["dispersion_level"]
    max_shape, min_shape = _SHAPE_RANGE
    shape = max_shape * (min_shape / max_shape) ** dispersion
    # Regularity up to 1 guarantees one link. From there to 2, it guarantees up to all links.
    regularity = columns["regularity_level"]
    one_link = np.minimum(growth_rate, regularity > 0)
    return {
        "late_fraction": columns["late_level"],
        "founder_fraction": columns["founder_level"],
        "growth_shape": np.where(dispersion > 0, shape, POISSON_SHAPE),
        "min_links": one_link + (growth_rate - one_link) * np.maximum(regularity - 1, 0),
    }
