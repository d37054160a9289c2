"""The prior of the library model.

A mechanism or a modifier is off where its parameter is not positive. The prior is therefore
continuous, and every inference method accepts it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from netsbi.priors.distributions import Distribution, LogNormal, Uniform
from netsbi.priors.parameter import Parameter
from netsbi.priors.prior import Prior
from netsbi.simulators.engine.mechanism import Mechanism
from netsbi.simulators.engine.mixture import Mixture
from netsbi.simulators.engine.rng import MAX_RATE

EDGES_PER_NODE = "edges_per_node"
# These parameters of mechanisms follow from the weights, or from another parameter of the library.
_DERIVED_PARAMETERS = ("housemates", "community_count")
_WEIGHT_DISTRIBUTION = Uniform(-5, 1)  # A mechanism is on with probability 1/6.


class Modifier(NamedTuple):
    """A parameter that changes how all mechanisms act. Values above `saturation` are equivalent."""

    distribution: Distribution
    saturation: float
    description: str


MODIFIERS = {
    "late_level": Modifier(Uniform(-1.5, 1), 1, "the fraction of late events"),
    "founder_level": Modifier(Uniform(-2, 2), 1, "the fraction of founders"),
    "dispersion_level": Modifier(Uniform(-1, 1), 1, "the variation in activity between nodes"),
    "regularity_level": Modifier(Uniform(-1.5, 2.5), 2, "how fixed the number of links is"),
    "missed_edges": Modifier(Uniform(-1.2, 0.3), 0.3, "the probability that an edge is missed"),
}


def get_library_weight_name(mechanism_name: str) -> str:
    return f"{mechanism_name}_weight"


def iterate_mechanism_parameters(mechanism: Mechanism) -> Iterator[str]:
    """Yield the library parameters that have an effect only while `mechanism` is on."""
    for owner in (mechanism, mechanism.state):
        for name in owner.prior.names if owner and owner.prior else ():
            if name == "community_count":
                yield "community_scale"
            elif name not in _DERIVED_PARAMETERS:
                yield name


def build_library_prior(mixture: Mixture) -> Prior:
    """Return the prior: the weights, the mechanisms' parameters, the modifiers and the density."""
    distributions: dict[str, Distribution] = {}
    parameters = []
    for mechanism in mixture.mechanisms:
        name = get_library_weight_name(mechanism.name)
        distributions[name] = _WEIGHT_DISTRIBUTION
        description = f"the weight of {mechanism.description}, if positive"
        parameters.append(Parameter(name, description=description, label=mechanism.description))
    owners = [*mixture.mechanisms, *mixture.stages["dissolution"]]
    parameter_names = {name for item in owners for name in iterate_mechanism_parameters(item)}
    for component in mixture.prior:
        if component.names[0] in parameter_names:
            distributions[",".join(component.names)] = component.distribution
            parameters += mixture.prior.parameters[component.columns]
    if "community_scale" in parameter_names:
        distributions["community_scale"] = Uniform()
        description = "the number of communities, from 3 to the most that can hold their edges"
        parameters.append(Parameter("community_scale", 0, 1, description=description))
    for name, modifier in MODIFIERS.items():
        distributions[name] = modifier.distribution
        parameters.append(Parameter(name, description=f"{modifier.description}, if positive"))
    distributions[EDGES_PER_NODE] = LogNormal(1.35, 1)
    parameters.append(
        Parameter(
            EDGES_PER_NODE,
            low=0,
            high=MAX_RATE / 100,
            description="the number of edges per node that the mechanisms' rates aim at",
            label="edges per node",
            high_is_limit=True,
        )
    )
    return Prior(distributions, parameters)
