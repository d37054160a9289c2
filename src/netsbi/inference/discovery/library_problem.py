"""One network under the library model."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netsbi._utils.threads import map_threads
from netsbi.features.columns.tables import compute_column_features, count_added_edges
from netsbi.graphs.batch import MAX_EDGES, CsrGraphBatch
from netsbi.graphs.columns import get_waves
from netsbi.inference.discovery.examples import (
    Examples,
    LibraryDraws,
    concatenate_examples,
    create_examples,
    from_targets,
    sample_visibility_mask,
)
from netsbi.inference.discovery.features import FeatureTables, compute_feature_tables
from netsbi.inference.discovery.prior_examples import is_in_pretrained_range
from netsbi.inference.problem import MAX_SIZE_RATIO, Problem
from netsbi.readers.network import Network
from netsbi.simulators.column_models import list_attribute_names
from netsbi.simulators.library.model import Library
from netsbi.simulators.models.library import library as built_in_library
from netsbi.simulators.observation.steps import UNSEEN_NODES
from netsbi.simulators.sampling import get_shard_size, sample_seeds


@dataclass(frozen=True)
class LibraryProblem:
    """A network, and the library observed in the same way.

    Attributes:
        library: The built-in library, or one with further mechanisms.
        network: The network as it was read.
        problem: Its model is the library's mixture, whose parameters a result reports.
    """

    library: Library
    network: Network
    problem: Problem

    @classmethod
    def from_network(cls, network: Network, library: Library) -> LibraryProblem:
        """Raise `InputError` if the network is too small."""
        network = network.load_attributes(list_attribute_names([library.mixture]))
        return cls(library, network, Problem.from_network(network, library.observed_mixture))

    @cached_property
    def observed(self) -> CsrGraphBatch:
        return self.problem.observed.load()

    @cached_property
    def observed_features(self) -> FeatureTables:
        return self.compute_features(self.observed)

    @property
    def has_unseen_nodes(self) -> bool:
        return UNSEEN_NODES in self.problem.model.prior.names

    @property
    def has_waves(self) -> bool:
        return bool(get_waves(self.observed))

    @property
    def edges_per_node(self) -> float:
        """The observed counterpart of the library's parameter of this name."""
        return count_added_edges(self.observed).item() / self.problem.node_count

    @property
    def is_in_pretrained_range(self) -> bool:
        return is_in_pretrained_range(self.observed.node_counts, self.observed.edge_counts).item()

    @property
    def has_pretrained_library(self) -> bool:
        """Whether the pretrained estimator is valid for the network's undirected snapshot."""
        is_built_in = self.library.mechanism_names == built_in_library.mechanism_names
        return is_built_in and self.is_in_pretrained_range

    def compute_features(self, batch: CsrGraphBatch) -> FeatureTables:
        tables = compute_feature_tables(batch, self.problem.model.observation)
        column_features = compute_column_features(batch)
        if self.has_waves:  # The first wave fixes much of the union's finer structure.
            return tables._replace(details=column_features)
        return tables._replace(extras=column_features)

    def to_draws(self, targets: np.ndarray) -> LibraryDraws:
        """Convert draws of the estimator's targets for the network."""
        observed = self.observed
        edge_counts = count_added_edges(observed)
        draws = from_targets(self.library, targets, observed.node_counts, edge_counts)
        if self.has_unseen_nodes:
            return draws
        return draws._replace(node_counts=np.full(len(targets), self.problem.node_count))

    def to_model_parameters(self, draws: LibraryDraws) -> np.ndarray:
        """Return the parameters of `problem.model`."""
        parameters = self.library.to_mixture_parameters(*draws)
        if not self.has_unseen_nodes:
            return parameters
        unseen_counts = np.maximum(draws.node_counts - self.problem.node_count, 0)
        return np.column_stack([parameters, unseen_counts])

    def simulate_examples(self, draws: LibraryDraws, rng: np.random.Generator) -> Examples:
        """Simulate one graph per draw, and omit those without edges or with far too many.

        Unlike the posterior's draws, these may have fewer nodes than the network.
        """
        model = self.from_network(self.network, self.library.with_origins()).problem.model
        seen_counts = np.minimum(draws.node_counts, self.problem.node_count)
        parameters = self.to_model_parameters(draws)
        seeds = sample_seeds(len(parameters), rng)
        max_edges = min(MAX_SIZE_RATIO * self.problem.size, MAX_EDGES)

        def simulate_shard(rows: slice) -> Examples:
            output = model.simulate(parameters[rows], seen_counts[rows], seeds[rows], max_edges)
            has_edges = output.batch.edge_counts > 0
            return create_examples(
                self.library,
                draws.select(rows).select(output.is_complete).select(has_edges),
                output.batch.take(np.flatnonzero(has_edges)),
                self.compute_features,
            )

        shard_size = get_shard_size(int(draws.node_counts.max()))
        shards = [slice(start, start + shard_size) for start in range(0, len(seeds), shard_size)]
        examples = concatenate_examples(map_threads(simulate_shard, shards, "Simulating"))
        return examples.select(sample_visibility_mask(np.exp(-examples.targets[:, -1]), rng))
