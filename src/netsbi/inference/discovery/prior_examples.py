"""Examples from the library's prior, of all sizes and all kinds of observation."""

from functools import partial

import numpy as np

from netsbi.inference.discovery.examples import (
    Examples,
    LibraryDraws,
    concatenate_examples,
    create_examples,
    sample_node_counts,
    sample_visibility_mask,
)
from netsbi.inference.discovery.features import compute_feature_tables
from netsbi.simulators.library.model import Library
from netsbi.simulators.observation.steps import LARGEST_COMPONENT, NON_ISOLATED
from netsbi.simulators.sampling import sample_seeds
from netsbi.simulators.variant import ModelVariant

# The pretrained estimator is used within these limits. Its training graphs reach beyond them.
MIN_NODES = 30
MAX_NODES = 5000
MAX_EDGES = 80_000
MAX_DENSITY = 0.6
_MARGIN = 1.25

_GRAPHS_PER_NODE_COUNT = 64
_OBSERVATION_STEPS = (LARGEST_COMPONENT, NON_ISOLATED, None)
_OBSERVATION_PROBABILITIES = (0.5, 0.35, 0.15)
_THINNING_EDGES = 15_000  # A graph with m edges is kept with probability min(1, this / m).


def is_in_pretrained_range(
    node_counts: np.ndarray, edge_counts: np.ndarray, margin: float = 1.0
) -> np.ndarray:
    """Return whether each size is within the limits, after they are widened by a factor."""
    max_edges = np.minimum(MAX_EDGES, MAX_DENSITY * node_counts * (node_counts - 1) / 2)
    return (
        (node_counts * margin >= MIN_NODES)
        & (node_counts <= MAX_NODES * margin)
        & (edge_counts > 0)
        & (edge_counts <= max_edges * margin)
    )


def simulate_prior_examples(
    library: Library,
    count: int,
    rng: np.random.Generator,
    node_range: tuple[float, float] = (MIN_NODES / _MARGIN, MAX_NODES * 1.5),
) -> Examples:
    """Simulate at least `count` graphs, and return the examples of those that are in range.

    Graphs are omitted by their observed size, which does not change any graph's posterior, or
    by `sample_visibility_mask`, which is part of the prior.
    """
    library = library.with_origins()
    node_counts = sample_node_counts(*node_range, -(-count // _GRAPHS_PER_NODE_COUNT), rng)
    return concatenate_examples([_simulate_at_size(library, size, rng) for size in node_counts])


def _simulate_at_size(library: Library, node_count: int, rng: np.random.Generator) -> Examples:
    step = _OBSERVATION_STEPS[rng.choice(len(_OBSERVATION_STEPS), p=_OBSERVATION_PROBABILITIES)]
    model = ModelVariant.from_model(library).with_steps({step: True} if step else {})
    draws = LibraryDraws(
        parameters=library.prior.sample(_GRAPHS_PER_NODE_COUNT, rng),
        node_counts=np.full(_GRAPHS_PER_NODE_COUNT, node_count),
    )
    max_edges = np.minimum(_THINNING_EDGES / rng.random(len(draws.parameters)), MAX_EDGES * _MARGIN)
    seeds = sample_seeds(len(max_edges), rng)
    output = model.simulate(draws.parameters, draws.node_counts, seeds, max_edges.astype(np.int64))
    batch = output.batch
    is_kept = is_in_pretrained_range(batch.node_counts, batch.edge_counts, _MARGIN)
    is_kept &= sample_visibility_mask(batch.node_counts / node_count, rng)
    return create_examples(
        library,
        draws.select(output.is_complete).select(is_kept),
        batch.take(np.flatnonzero(is_kept)),
        partial(compute_feature_tables, observation=model.observation),
    )
