"""One network and one model, with simulations observed in the same way as the network."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from netsbi._utils.source_hash import hash_values
from netsbi.errors import InputError
from netsbi.graphs.batch import MAX_EDGES, CsrGraphBatch
from netsbi.graphs.sequence import Graphs
from netsbi.graphs.transforms import count_components, extract_induced_subgraphs
from netsbi.plugins.registry import ModelLike, resolve_model
from netsbi.priors.distributions import LogUniform
from netsbi.priors.prior import DistributionsByName
from netsbi.protocols import BatchFeatureFunction, Model, SimulationDataset
from netsbi.readers.network import Network
from netsbi.simulators.column_models import list_attribute_names, observe_columns
from netsbi.simulators.columns import ObservedColumns
from netsbi.simulators.model_spec import build_model
from netsbi.simulators.observation.steps import LARGEST_COMPONENT, MISSED_EDGES, ObservationSettings
from netsbi.simulators.observation.unseen import UNSEEN_NODES, hide_nodes
from netsbi.simulators.overrides import apply_overrides
from netsbi.simulators.sampling import sample_seeds, simulate_batch
from netsbi.simulators.variant import ModelVariant

type ModelOrSpec = ModelLike | Mapping[str, object]

MIN_NODES = 5
MAX_UNSEEN_PER_NODE = 9
MAX_SIZE_RATIO = 3  # A simulation is abandoned when its edges pass this multiple of `size`.
_MIN_COMPLETED_FRACTION = 0.05  # Below it, the edge limit is raised.


@dataclass(frozen=True, eq=False)
class FeatureOnlyShard:
    """Graphs of which only one feature table is kept, so that memory does not grow with edges."""

    node_counts: np.ndarray
    edge_counts: np.ndarray
    function: BatchFeatureFunction
    table: np.ndarray
    column_names: Sequence[str] = ()

    @classmethod
    def from_batch(cls, batch: CsrGraphBatch, function: BatchFeatureFunction) -> FeatureOnlyShard:
        return cls(
            batch.node_counts, batch.edge_counts, function, function(batch), batch.column_names
        )

    def load(self) -> CsrGraphBatch:
        raise TypeError(f"These graphs were discarded after {self.function} was computed.")

    def slice(self, start: int, stop: int) -> FeatureOnlyShard:
        return replace(
            self,
            node_counts=self.node_counts[start:stop],
            edge_counts=self.edge_counts[start:stop],
            table=self.table[start:stop],
        )

    def compute_features(self, function: BatchFeatureFunction) -> np.ndarray:
        return self.table if function == self.function else function(self.load())


@dataclass(frozen=True)
class Problem:
    """An inference problem.

    Attributes:
        model: The model, with every observation step and every column that the network has.
        observed: The network as the model's simulations are observed, a sequence of one graph.
        node_count: The node count that is passed to the simulator.
    """

    model: Model
    observed: Graphs
    node_count: int

    @classmethod
    def from_network(
        cls,
        network: Network,
        model: ModelOrSpec,
        priors: DistributionsByName | None = None,
        observe: ObservationSettings | None = None,
    ) -> Problem:
        """Apply the user's overrides, and hide the nodes that the network's source cannot show.

        Raises:
            InputError: The network is too small, or contradicts an observation step.
        """
        if not network.edges:
            raise InputError(f"{network.name} has no edges, so there is nothing to infer from.")
        priors = dict(priors or {})
        unseen_prior = priors.pop(UNSEEN_NODES, None)
        model = apply_overrides(resolve_model_or_spec(model), priors, observe)
        network = network.load_attributes(list_attribute_names([model]))
        columns = get_observed_columns(network)
        if columns.wave_count and (observe or model.observation.keys() - {MISSED_EDGES}):
            raise InputError("Waves are taken as complete, so they allow no observation steps.")
        model = observe_columns(model, columns)
        visible = (
            None if columns.wave_count else _choose_visible_nodes(network, model, observe or {})
        )
        batch = network.batch
        if visible:
            batch = extract_induced_subgraphs(batch, batch.degrees > 0)
        visible_count = len(batch.degrees)
        min_nodes = max(model.min_nodes + 1, MIN_NODES)
        if visible_count < min_nodes:
            raise InputError(
                f"{network.name} is too small: it has {visible_count} nodes, and {model.name} "
                f"needs at least {min_nodes}."
            )
        if visible == "largest_component" and count_components(batch)[0] > 1:
            raise InputError(
                f"The model is observed as its largest_component, but {network.name} has "
                f"{count_components(batch)[0]:,} components with edges."
            )
        node_count = network.nodes if network.node_count_given else visible_count
        if visible:
            default_prior = LogUniform(
                network.isolated, MAX_UNSEEN_PER_NODE * network.nodes, shift=1
            )
            model = hide_nodes(
                model,
                visible=visible,
                unseen_prior=None if network.node_count_given else default_prior,
            )
        if unseen_prior is not None:
            model = apply_overrides(model, priors={UNSEEN_NODES: unseen_prior}, observe=None)
        return cls(model, Graphs([batch]), node_count)

    @property
    def columns(self) -> ObservedColumns:
        """The direction, node attributes and times with which the model is observed."""
        return ModelVariant.from_model(self.model).columns or ObservedColumns()

    @property
    def size(self) -> int:
        """The node count plus the edge count, which the cost of a simulation follows."""
        return self.node_count + int(self.observed.edges[0])

    def fingerprint(self) -> str:
        """Return a hash of the model, its prior and the observed graph."""
        batch = self.observed.load()
        arrays = [*batch.arrays, *batch.arc_columns.values(), *batch.node_columns.values()]
        graph = [array.tobytes() for array in arrays]
        model = self.model
        return hash_values(
            model.name, model.fingerprint(), model.prior.to_dict(), self.node_count, graph
        )

    def simulate(
        self,
        parameters: np.ndarray,
        rng: np.random.Generator,
        features: BatchFeatureFunction | None = None,
    ) -> SimulationDataset:
        """Simulate one graph per row, and omit the rows whose graph is far larger than the network.

        Omitting them does not change the posterior: the selection depends only on the graph, and
        the network itself would be kept.

        Args:
            parameters: Shape (rows, parameters).
            rng: The source of the graphs' seeds.
            features: If given, only this function's table is kept of the graphs.

        Raises:
            InputError: Nearly all graphs pass the absolute limit on edges.
        """
        seeds = sample_seeds(len(parameters), rng)
        min_completed = max(_MIN_COMPLETED_FRACTION * len(seeds), min(len(seeds), 10))
        max_edges = MAX_SIZE_RATIO * self.size
        while True:
            dataset = simulate_batch(
                self.model,
                parameters,
                self.node_count,
                seeds,
                max_edges=min(max_edges, MAX_EDGES),
                reduce_batch=(
                    partial(FeatureOnlyShard.from_batch, function=features)
                    if features
                    else CsrGraphBatch.load
                ),
            )
            if len(dataset) >= min_completed:
                return dataset
            if max_edges >= MAX_EDGES:
                raise InputError(
                    f"At {self.node_count:,} nodes, nearly all graphs of {self.model.name} pass "
                    f"the limit of {MAX_EDGES:,} edges. Choose a prior that gives sparser graphs."
                )
            max_edges *= 4


def get_observed_columns(network: Network) -> ObservedColumns:
    """Return the columns with which a simulation is observed in the same way as `network`."""
    return ObservedColumns.from_graph(network.batch, network.attributes.values())


def resolve_model_or_spec(model: ModelOrSpec) -> Model:
    """As `resolve_model`, but also accept the spec that a report's call shows."""
    return build_model(model) if isinstance(model, Mapping) else resolve_model(model)


def _choose_visible_nodes(
    network: Network, model: Model, observe: ObservationSettings
) -> Literal["largest_component", "non_isolated"] | None:
    """Return which nodes of a simulation the network's source would show, or None for all.

    Published networks are often only the largest component of what was measured. Unless the user
    says otherwise, or gives the node total, a connected network is therefore treated as one.
    """
    is_unspecified = LARGEST_COMPONENT not in observe and not network.node_count_given
    if model.observation.get(LARGEST_COMPONENT) or (
        is_unspecified and count_components(network.batch)[0] == 1
    ):
        return "largest_component"
    return None if network.includes_isolated_nodes else "non_isolated"
