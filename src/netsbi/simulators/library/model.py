"""The library model: one mixture of all mechanisms, under a prior that turns most of them off."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from netsbi._utils.source_hash import hash_source, hash_values
from netsbi.errors import InputError
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.priors.distributions import Uniform
from netsbi.protocols import Model, SimulationOutput
from netsbi.simulators.base_model import BaseModel
from netsbi.simulators.engine.growth import ORIGIN_COLUMN
from netsbi.simulators.engine.mechanism import Mechanism
from netsbi.simulators.engine.mixture import Mixture, compose
from netsbi.simulators.engine.mixture_options import MixtureOptions
from netsbi.simulators.library.prior import (
    MODIFIERS,
    build_library_prior,
    get_library_weight_name,
    iterate_mechanism_parameters,
)
from netsbi.simulators.library.rates import REWIRING_MECHANISMS, compute_mixture_columns
from netsbi.simulators.mechanisms import (
    attachment,
    closure,
    communities,
    duplication,
    latent_space,
    node_attributes,
    popularity,
    rewiring,
    teams,
)
from netsbi.simulators.observation.steps import MISSED_EDGES
from netsbi.simulators.sampling import Stream, sample_inputs
from netsbi.simulators.variant import ModelVariant

_MECHANISMS = (
    node_attributes.household,
    duplication.duplication,
    attachment.random_attachment,
    attachment.preferential_attachment,
    attachment.negative_preferential_attachment,
    closure.triad_closure,
    teams.team,
    latent_space.spatial,
    latent_space.niche,
    communities.community,
    popularity.popularity,
    attachment.ageing,
    closure.closure,
    attachment.rich_club,
    popularity.core_periphery,
    rewiring.triangle_formation,
    rewiring.disassortative_rewiring,
    rewiring.preferential_rewiring,
)
_OPTIONS = MixtureOptions(links="flexible", unit="edge", late=True, founders=True, initial_nodes=2)
_PROBE_GRAPH_COUNT = 100
_PROBE_NODE_COUNT = 40


@dataclass(frozen=True)
class Library(BaseModel):
    """A mixture whose parameters are computed from the weights of its mechanisms.

    The first parameters are the weights, in the order of `mechanism_names`.
    """

    mixture: Mixture

    @cached_property
    def mechanism_names(self) -> list[str]:
        return [mechanism.name for mechanism in self.mixture.mechanisms]

    @cached_property
    def observed_mixture(self) -> Model:
        """The mixture with missed edges. `to_mixture_parameters` gives its parameters."""
        return ModelVariant.from_model(self.mixture).with_steps({MISSED_EDGES: Uniform()})

    @cached_property
    def _owner_matrix(self) -> np.ndarray:
        """Shape (mechanisms, parameters): whether the parameter is one of the mechanism's own."""
        name_lists = [list(iterate_mechanism_parameters(item)) for item in self.mixture.mechanisms]
        return np.array([[name in names for name in self.prior.names] for names in name_lists])

    def with_origins(self) -> "Library":
        """Return this model with the arc column that `compute_edge_shares` reads."""
        return replace(self, mixture=replace(self.mixture, records_origins=True))

    def rectify(self, parameters: np.ndarray) -> np.ndarray:
        """Return equivalent parameters in which off is 0, and the weights sum to 1.

        `ra` is on in a row in which no mechanism that adds edges is.
        """
        rectified = np.array(parameters, float)
        weights = rectified[:, : len(self.mechanism_names)]
        weights.clip(min=0, out=weights)
        adds_edges = ~np.isin(self.mechanism_names, REWIRING_MECHANISMS)
        is_empty = ~weights[:, adds_edges].any(axis=1)
        weights[is_empty, self.prior.names.index(get_library_weight_name("ra"))] = 1
        weights /= weights.sum(axis=1, keepdims=True)
        for name, modifier in MODIFIERS.items():
            column = self.prior.names.index(name)
            rectified[:, column] = rectified[:, column].clip(0, modifier.saturation)
        return rectified

    def find_active_parameters(self, is_on: np.ndarray) -> np.ndarray:
        """Map a mask of shape (rows, mechanisms) to that of the parameters that have an effect."""
        has_active_owner = is_on.astype(np.float32) @ self._owner_matrix > 0
        return has_active_owner | ~self._owner_matrix.any(axis=0)

    def to_mixture_parameters(self, parameters: np.ndarray, node_counts: np.ndarray) -> np.ndarray:
        """Return the parameters of `observed_mixture` that give the same graphs."""
        columns = dict(zip(self.prior.names, self.rectify(parameters).T, strict=True))
        values = compute_mixture_columns(self.mixture, columns, node_counts)
        return np.column_stack([values[name] for name in self.observed_mixture.prior.names])

    def compute_edge_shares(self, batch: CsrGraphBatch) -> np.ndarray:
        """Return the fraction of each graph's edges that each mechanism made.

        The shape is (graphs, mechanisms). The edge of the initial graph is not counted.
        """
        origin_count = len(self.mechanism_names) + 1
        first_bins = np.repeat(np.arange(batch.graph_count) * origin_count, 2 * batch.edge_counts)
        bins = first_bins + batch.arc_columns[ORIGIN_COLUMN]
        counts = np.bincount(bins, minlength=batch.graph_count * origin_count)
        counts = counts.reshape(-1, origin_count)[:, 1:]
        return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    def fingerprint(self) -> str:
        return hash_values(hash_source(Library), self.mixture.fingerprint())

    def compute_output_fingerprint(self) -> str:
        """Return a hash of the prior, and of graphs and edge origins from fixed seeds.

        Unlike `fingerprint`, it changes only when the model's behavior does, so that a refactoring
        does not invalidate the pretrained estimator.
        """
        parameters, seeds = sample_inputs(self.prior, 0, Stream.TEST, 0, _PROBE_GRAPH_COUNT)
        node_counts = np.full(len(seeds), _PROBE_NODE_COUNT)
        output = self.with_origins().simulate(parameters, node_counts, seeds, _PROBE_NODE_COUNT**2)
        batch = output.batch
        arrays = [batch.degrees, batch.neighbors, batch.arc_columns[ORIGIN_COLUMN]]
        digest = hashlib.sha256(np.concatenate(arrays).astype("<u4")).hexdigest()
        return hash_values(self.prior.to_dict(), digest)

    def simulate(
        self,
        parameters: np.ndarray,
        nodes: np.ndarray,
        seeds: np.ndarray,
        max_edges: int | np.ndarray,
    ) -> SimulationOutput:
        mixture_parameters = self.to_mixture_parameters(parameters, nodes)
        model = replace(ModelVariant.from_model(self.observed_mixture), columns=self.columns)
        output = model.simulate(mixture_parameters, nodes, seeds, max_edges)
        statistics_shape = (output.batch.graph_count, len(self.prior.names), 2)
        return output._replace(sufficient_statistics=np.zeros(statistics_shape, np.float32))


def build_library(
    name: str = "library",
    extra_mechanisms: Sequence[Mechanism] = (),
    built_in_mechanisms: Sequence[Mechanism] = _MECHANISMS,
) -> Library:
    """Return the library, with `extra_mechanisms` beside all or some of the built-in ones.

    An extra mechanism without a stage is a growth mechanism. One of the stage `each_node` runs
    for as many nodes as its share of the edges allows. One of the stage `dissolution` has no
    weight, and is always on.

    Raises:
        InputError: If two mechanisms or two parameters have the same name.
    """
    mechanisms = [*built_in_mechanisms, *extra_mechanisms]
    names = [mechanism.name for mechanism in mechanisms]
    for mechanism in extra_mechanisms:
        if names.count(mechanism.name) > 1:
            raise InputError(f"The library already has a mechanism named {mechanism.name!r}.")
    per_node = [item for item in mechanisms if item.stage in ("each_node", "optional")]
    mixture = compose(
        name,
        each_node=[item for item in per_node if item is node_attributes.household],
        optional=[item for item in per_node if item is not node_attributes.household],
        dissolution=[item for item in mechanisms if item.stage == "dissolution"],
        growth=[item for item in mechanisms if item.stage in (None, "growth")],
        evolution=[item for item in mechanisms if item.stage == "evolution"],
        options=_OPTIONS,
    )
    return Library(name, build_library_prior(mixture), mixture.min_nodes, mixture)
