"""A model that is defined by one compiled function, which runs for each new node."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numba.core.dispatcher import Dispatcher

from netsbi._utils.source_hash import hash_source
from netsbi.errors import InputError
from netsbi.priors.prior import Prior
from netsbi.protocols import SimulationOutput
from netsbi.simulators.base_model import BaseModel
from netsbi.simulators.columns import (
    AttributeInput,
    ObservedColumns,
    create_example_attributes,
    sample_node_inputs,
)
from netsbi.simulators.engine.dispatch import (
    PREFIX_SIZE,
    STEP_INDEX,
    GraphFunction,
    get_address,
    jit_graph_function,
)
from netsbi.simulators.engine.growth import GrowthRules, grow_graphs


@dataclass(frozen=True)
class CompiledModel(BaseModel):
    """Starts from the complete graph on `min_nodes`, and calls `step(g)` for each further node."""

    step: Dispatcher

    @property
    def is_directed(self) -> bool:
        """Whether the model needs directions, so that it simulates them even if none are seen."""
        return False

    @property
    def attribute_inputs(self) -> list[AttributeInput]:
        """The columns of `g.attribute_values`."""
        return []

    def fingerprint(self) -> str:
        return hash_source(CompiledModel, self.step.py_func)

    def build_rules(self, max_node_count: int) -> GrowthRules:
        """Compile the model, and allocate its traits for graphs of up to `max_node_count`."""
        dispatch_table = np.zeros(PREFIX_SIZE, np.int64)
        dispatch_table[STEP_INDEX] = get_address(self.step)
        return GrowthRules(self.min_nodes, dispatch_table, traits=np.zeros(0))

    def simulate(
        self,
        parameters: np.ndarray,
        nodes: np.ndarray,
        seeds: np.ndarray,
        max_edges: int | np.ndarray,
    ) -> SimulationOutput:
        rules = self.build_rules(int(nodes.max(initial=0)))
        # No graph is within a limit of −1 edges, so a row that is out of range never starts.
        edge_limits = np.where(self.prior.is_in_range(parameters), max_edges, -1)
        inputs = self.attribute_inputs
        columns = self.columns or ObservedColumns(attributes=create_example_attributes(inputs))
        columns = replace(columns, directed=columns.directed or self.is_directed)
        node_inputs = sample_node_inputs(columns, inputs, nodes, seeds)
        try:
            return grow_graphs(rules, parameters, nodes, seeds, edge_limits, columns, node_inputs)
        except Exception as error:
            raise InputError(f"The model {self.name!r} failed: {error}.") from error


def compiled_model(
    name: str, prior: Prior, min_nodes: int
) -> Callable[[GraphFunction], CompiledModel]:
    """Return a decorator that makes a model of a function that links one new node."""
    return lambda step: CompiledModel(name, prior, min_nodes, jit_graph_function(step))
