"""Models that are mixtures of mechanisms, as in the mechanisms paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from netsbi._utils.source_hash import hash_values
from netsbi.errors import InputError
from netsbi.priors.distributions import Dirichlet, Distribution, Gamma, Uniform
from netsbi.priors.parameter import Parameter
from netsbi.priors.prior import Prior
from netsbi.simulators.columns import AttributeInput
from netsbi.simulators.engine.growth import GrowthRules
from netsbi.simulators.engine.mechanism import Mechanism, Stage
from netsbi.simulators.engine.mixture_options import MixtureOptions
from netsbi.simulators.engine.mixture_step import (
    STAGES,
    STAGES_WITHOUT_ORIGIN,
    build_dispatch_table,
    get_weight_name,
    run_mixture_step,
)
from netsbi.simulators.engine.model import CompiledModel
from netsbi.simulators.engine.rng import MAX_RATE

EVENT_STAGES: tuple[Stage, ...] = ("growth", "evolution")


@dataclass(frozen=True)
class Mixture(CompiledModel):
    """A model whose step runs mechanisms.

    Attributes:
        stages: The mechanisms of each of `STAGES`. Those of "state" are the others' node states.
        options: The distribution and the timing of the growth events.
        records_origins: Whether graphs get the arc column `ORIGIN_COLUMN`.
    """

    stages: Mapping[Stage, Sequence[Mechanism]]
    options: MixtureOptions
    records_origins: bool = False

    @property
    def mechanisms(self) -> list[Mechanism]:
        """The mechanisms that can add edges, in the order that origins refer to."""
        stages = [stage for stage in STAGES if stage not in STAGES_WITHOUT_ORIGIN]
        return [item for stage in stages for item in self.stages[stage]]

    @property
    def is_directed(self) -> bool:
        return any(item.directed for stage in STAGES for item in self.stages[stage])

    @property
    def attribute_inputs(self) -> list[AttributeInput]:
        mechanisms = [item for stage in STAGES for item in self.stages[stage]]
        return [attribute for mechanism in mechanisms for attribute in mechanism.attributes]

    def to_keys(self) -> dict[str, object]:
        """Return the keys of a mixture file that names this mixture's mechanisms and options."""
        names: dict[str, object] = {
            stage: [mechanism.name for mechanism in self.stages[stage]]
            for stage in STAGES
            if stage not in STAGES_WITHOUT_ORIGIN or (stage != "state" and self.stages[stage])
        }
        return names | self.options.model_dump()

    def fingerprint(self) -> str:
        mechanism_hashes = [
            [mechanism.fingerprint() for mechanism in mechanisms]
            for mechanisms in self.stages.values()
        ]
        return hash_values(
            super().fingerprint(),
            mechanism_hashes,
            self.options,
            self.records_origins,
            self.is_directed,
            self.attribute_inputs,
            self.prior.names,
        )

    def build_rules(self, max_node_count: int) -> GrowthRules:
        dispatch_table, trait_count = build_dispatch_table(
            self.stages, self.prior.names, self.options, max_node_count
        )
        return GrowthRules(
            initial_node_count=self.min_nodes,
            dispatch_table=dispatch_table,
            traits=np.zeros(trait_count),
            records_origins=self.records_origins,
        )


def compose(
    name: str,
    growth: Sequence[Mechanism],
    evolution: Sequence[Mechanism] = (),
    each_node: Sequence[Mechanism] = (),
    optional: Sequence[Mechanism] = (),
    options: MixtureOptions | None = None,
    dissolution: Sequence[Mechanism] = (),
) -> Mixture:
    """Build a mixture with the default priors. `netsbi.mixture` documents the arguments.

    Raises:
        InputError: If `growth` is empty, a mechanism is in the wrong stage, or a parameter name
            occurs twice.
    """
    if not growth:
        raise InputError("A mixture needs at least one growth mechanism.")
    options = options or MixtureOptions()
    mechanisms = [*each_node, *optional, *growth, *evolution, *dissolution]
    stages: dict[Stage, Sequence[Mechanism]] = {
        "each_node": each_node,
        "state": list(dict.fromkeys(item.state for item in mechanisms if item.state)),
        "optional": optional,
        "growth": growth,
        "evolution": evolution,
        "dissolution": dissolution,
    }
    prior = _build_prior(stages, options)
    return Mixture(name, prior, options.initial_nodes, run_mixture_step, stages, options)


def _build_prior(stages: Mapping[Stage, Sequence[Mechanism]], options: MixtureOptions) -> Prior:
    """Return the prior of the rates, the options, the weights and the mechanisms' parameters."""
    distributions: dict[str, Distribution] = {}
    parameters: list[Parameter] = []

    def add_parameters(declarations: Sequence[Parameter], distribution: Distribution) -> None:
        names = [parameter.name for parameter in declarations]
        if duplicates := {parameter.name for parameter in parameters}.intersection(names):
            raise InputError(f"The parameter {min(duplicates)!r} is defined twice.")
        distributions[",".join(names)] = distribution
        parameters.extend(declarations)

    event_stages = [stage for stage in EVENT_STAGES if stages[stage]]
    for stage in event_stages:
        add_parameters([_declare_rate(stage, options)], Gamma(2, 2))
    for parameter, distribution in options.get_default_distributions().items():
        add_parameters([parameter], distribution)
    for stage in event_stages:
        weights = [_declare_weight(stage, mechanism, options) for mechanism in stages[stage]]
        if len(weights) > 1:
            add_parameters(weights, Dirichlet(*[0.5] * len(weights)))
    for mechanism in stages["optional"]:
        default = Gamma(2, 2) if options.unit == "edge" else Uniform()
        add_parameters([_declare_optional_weight(mechanism, options)], default)
    for stage, mechanisms in stages.items():
        for mechanism in mechanisms:
            _require_stage(mechanism, stage)
            if prior := mechanism.prior:
                for component in prior:
                    add_parameters(prior.parameters[component.columns], component.distribution)
    return Prior(distributions, parameters)


def _require_stage(mechanism: Mechanism, stage: Stage) -> None:
    if mechanism.stage == "state" != stage:
        raise InputError(f"{mechanism.name!r} is a node state. Pass it to a mechanism as `state`.")
    is_per_node = {mechanism.stage, stage} == {"each_node", "optional"}
    if mechanism.stage not in (None, stage) and not is_per_node:
        raise InputError(f"List {mechanism.name!r} under {mechanism.stage}, not under {stage}.")


def _declare_rate(stage: Stage, options: MixtureOptions) -> Parameter:
    return Parameter(
        f"{stage}_rate",
        low=0,
        high=MAX_RATE,
        description=f"the mean number of {stage} {options.unit}s per new node",
        label=f"{stage} rate",
        likelihood="poisson" if stage != "growth" or options.has_poisson_links else None,
        high_is_limit=True,
    )


def _declare_weight(stage: Stage, mechanism: Mechanism, options: MixtureOptions) -> Parameter:
    subject = "an evolution event"
    if stage == "growth":
        subject = "a new node" if options.draw == "node" else "a growth event"
    return Parameter(
        get_weight_name(stage, mechanism, options),
        low=0,
        high=1,
        description=f"the probability that {subject} uses {mechanism.description}",
        label=mechanism.description,
        likelihood="categorical",
    )


def _declare_optional_weight(mechanism: Mechanism, options: MixtureOptions) -> Parameter:
    name = get_weight_name("optional", mechanism, options)
    if options.unit == "edge":
        description = f"the most edges per new node that {mechanism.description} makes on average"
        return Parameter(
            name, low=0, description=description, label=f"{mechanism.description} rate"
        )
    return Parameter(
        name,
        low=0,
        high=1,
        description=f"the probability that a new node uses {mechanism.description}",
        label=f"{mechanism.description} probability",
    )
