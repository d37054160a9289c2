"""The interfaces of models and methods. They exchange NumPy arrays, and take an explicit `rng`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

import numpy as np

from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.columns import ColumnKind, list_column_kinds
from netsbi.graphs.sequence import Graphs
from netsbi.priors.parameter import Parameter
from netsbi.priors.prior import Prior

if TYPE_CHECKING:
    from pydantic import JsonValue

type Simulator = Callable[[np.ndarray, np.random.Generator], Graphs]
type BatchFeatureFunction = Callable[[CsrGraphBatch], np.ndarray]


class SimulationOutput(NamedTuple):
    """The result of `Model.simulate`.

    Attributes:
        batch: One graph per complete row, in order.
        sufficient_statistics: Shape (graphs, parameters, 2). For a parameter that declares a
            `likelihood`, its event count and its exposure; 0 for the others.
        is_complete: Shape (rows,). False for a row that was abandoned, and so has no graph.
    """

    batch: CsrGraphBatch
    sufficient_statistics: np.ndarray
    is_complete: np.ndarray


class Model(Protocol):
    """A prior and a simulator."""

    @property
    def name(self) -> str: ...
    @property
    def prior(self) -> Prior: ...
    @property
    def min_nodes(self) -> int: ...

    @property
    def parameters(self) -> Sequence[Parameter]:
        """The range and meaning of each of `prior.names`."""

    @property
    def observation(self) -> Mapping[str, bool | float | str]:
        """The observation steps in order, each with its rate, its prior's text, or True."""

    def fingerprint(self) -> str:
        """Return a hash that changes whenever `simulate` could give other graphs."""

    def simulate(
        self,
        parameters: np.ndarray,
        nodes: np.ndarray,
        seeds: np.ndarray,
        max_edges: int | np.ndarray,
    ) -> SimulationOutput:
        """Simulate one graph with shuffled labels per row, from that row's seed alone.

        Args:
            parameters: Shape (rows, parameters).
            nodes: The node count of each row, before an observation step hides any nodes.
            seeds: One uint64 per row.
            max_edges: One limit, or one per row. A row whose graph exceeds it is abandoned.
        """


@dataclass(frozen=True)
class SimulationDataset:
    """Parameters, shape (count, parameters), and the graph simulated from each row."""

    parameters: np.ndarray
    graphs: Graphs
    sufficient_statistics: np.ndarray

    def __len__(self) -> int:
        return len(self.parameters)

    def __getitem__(self, index: slice | np.ndarray) -> SimulationDataset:
        return SimulationDataset(
            self.parameters[index], self.graphs[index], self.sufficient_statistics[index]
        )

    @classmethod
    def concatenate(cls, datasets: Sequence[SimulationDataset]) -> SimulationDataset:
        return cls(
            np.concatenate([dataset.parameters for dataset in datasets]),
            Graphs(part for dataset in datasets for part in dataset.graphs.shards),
            np.concatenate([dataset.sufficient_statistics for dataset in datasets]),
        )


@dataclass(frozen=True)
class Task:
    """Everything that a method may see. It never holds test parameters.

    Attributes:
        model: The model's name.
        prior: The distribution that the parameters were drawn from. Draws must lie in its support.
        nodes: The node count that graphs were simulated with.
        training: The pairs to train on. Empty for a sequential method.
        validation: The pairs for early stopping and tuning. Empty for a sequential method.
        budget: The number of simulations.
        simulate: For a sequential method, maps rows of parameters to graphs. It raises
            `InputError` past `budget` simulations per graph.
        device: The torch device, or None for the default.
        checkpoint: Where a long fit may save its state, to resume after an interruption.
        observation: The model's observation steps by name, with their rates or priors.
        observed: In `infer`, the one graph that the estimator is trained for.
    """

    model: str
    prior: Prior
    nodes: int
    training: SimulationDataset
    validation: SimulationDataset
    budget: int
    simulate: Simulator
    device: str | None = None
    checkpoint: Path | None = None
    observation: Mapping[str, JsonValue] = field(default_factory=dict)
    observed: Graphs | None = None


class Posterior(Protocol):
    """The posteriors of a sequence of graphs. `PosteriorInfo` lists the optional attributes."""

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return draws, shape (graphs, count, parameters)."""


@runtime_checkable
class Estimator(Protocol):
    """A trained method. `EstimatorInfo` lists the optional attributes."""

    def posterior(self, graphs: Graphs) -> Posterior: ...


@runtime_checkable
class Method(Protocol):
    """Its constructor's keywords are its settings. `MethodInfo` lists the optional attributes."""

    def fit(self, task: Task, rng: np.random.Generator) -> Estimator: ...


@dataclass(frozen=True)
class MethodInfo:
    """What a method declares. Each field has the name of the plugin's optional attribute.

    Attributes:
        name: The method's name in suites and results.
        models: The only models that it supports, or None for all.
        test_limit: For a sequential method, the number of test graphs that it is scored on.
        cost: Its approximate seconds per 1,000 training graphs.
        requires_all_nodes: Whether it is valid only for graphs without unseen nodes.
        trains_as: Another method whose trained network it uses, so that they share a checkpoint.
        batch_features: The only function of the graphs that it reads, if there is one. A caller
            may then keep that function's table and discard the graphs.
        columns: Which of "direction", "attributes" and "time" it uses, if the graphs have them.
    """

    name: str = ""
    models: Sequence[str] | None = None
    test_limit: int | None = None
    cost: float = 0.5
    requires_all_nodes: bool = False
    trains_as: str | None = None
    batch_features: BatchFeatureFunction | None = None
    columns: Sequence[ColumnKind] = ()

    @property
    def is_sequential(self) -> bool:
        """Whether the method gets no pairs, and spends its budget anew on each graph."""
        return self.test_limit is not None

    def list_ignored_columns(self, graphs: Graphs) -> list[ColumnKind]:
        """Return the kinds of column that `graphs` have and that the method does not use."""
        return [kind for kind in list_column_kinds(graphs.column_names) if kind not in self.columns]


@dataclass(frozen=True)
class EstimatorInfo:
    """What an estimator declares: `details`, JSON values that are stored with its results."""

    details: Mapping[str, JsonValue] = field(default_factory=dict)


@dataclass(frozen=True)
class PosteriorInfo:
    """What a posterior declares. Each field has the name of the plugin's optional attribute.

    Attributes:
        log_prob: Maps parameters, shape (graphs, parameters), to log densities, shape (graphs,).
        marginal: Whether only each coordinate's marginal distribution is meaningful.
        size: The number of distinct draws, if that is limited.
    """

    log_prob: Callable[[np.ndarray], np.ndarray] | None = None
    marginal: bool = False
    size: int | None = None


def get_plugin_info[Info: (MethodInfo, EstimatorInfo, PosteriorInfo)](
    plugin: object, info_type: type[Info]
) -> Info:
    """Read the optional attributes of `plugin`, an instance or a class, into an `info_type`."""
    declared = {
        attribute.name: getattr(plugin, attribute.name)
        for attribute in fields(info_type)
        if hasattr(plugin, attribute.name)
    }
    return info_type(**declared)
