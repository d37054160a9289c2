"""A model with a name, priors or observation steps other than those it was defined with."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from netsbi._utils.source_hash import hash_source, hash_values
from netsbi.errors import InputError
from netsbi.priors.distributions import Distribution
from netsbi.priors.parsing import format_distribution
from netsbi.priors.prior import DistributionsByName, Prior
from netsbi.protocols import Model, SimulationOutput
from netsbi.simulators.base_model import BaseModel
from netsbi.simulators.observation.pipeline import simulate_observed
from netsbi.simulators.observation.steps import ALL_STEPS, RATE_PARAMETERS, StepValue


@dataclass(frozen=True)
class ModelVariant(BaseModel):
    """`base_model` under its own name and prior, seen through zero or more observation steps.

    Variants do not nest: a variant of a variant has the same `base_model`.

    Attributes:
        base_model: The model as it was defined.
        known_steps: The steps that have a known rate, or no rate. Each other step is a parameter
            of `prior`, after those of `base_model`.
        columns: Unless None, graphs are observed with exactly these columns.
    """

    base_model: Model
    known_steps: Mapping[str, float | bool]

    @classmethod
    def from_model(cls, model: Model) -> ModelVariant:
        """Return `model` if it is a variant, or else a variant that changes nothing."""
        if isinstance(model, ModelVariant):
            return model
        return cls(model.name, model.prior, model.min_nodes, base_model=model, known_steps={})

    @property
    def base_distributions(self) -> dict[str, Distribution]:
        """This variant's distributions of the parameters of `base_model`."""
        distributions = self.prior.distributions
        return {key: distributions[key] for key in self.base_model.prior.distributions}

    @property
    def steps(self) -> dict[str, StepValue]:
        """All observation steps, in the order in which they are applied."""
        steps: dict[str, StepValue] = {**self.known_steps}
        for name in self.prior.names[len(self.base_model.prior.names) :]:
            steps[name] = self.prior.get_component(name).distribution
        return {name: steps[name] for name in ALL_STEPS if name in steps}

    @property
    def observation(self) -> Mapping[str, bool | float | str]:
        return {
            name: format_distribution(value) if isinstance(value, Distribution) else value
            for name, value in self.steps.items()
        }

    def with_distributions(self, replacements: DistributionsByName) -> ModelVariant:
        """Return this variant with `Prior.with_distributions` applied to its prior."""
        return replace(self, prior=self.prior.with_distributions(replacements))

    def with_steps(self, replacements: Mapping[str, StepValue]) -> ModelVariant:
        """Return this variant with steps added or replaced. The value False removes a step.

        Raises:
            InputError: If `base_model` has a parameter with the name of a step.
        """
        steps = {**self.steps, **replacements}
        distributions = self.base_distributions
        parameters = list(self.base_model.prior.parameters)
        known_steps = {}
        for name in ALL_STEPS:
            value = steps.get(name, False)
            if value is False:
                continue
            if name in self.base_model.prior.names:
                raise InputError(f"{self.name} already has a parameter named {name}.")
            if isinstance(value, Distribution):
                distributions[name] = value
                parameters.append(RATE_PARAMETERS[name])
            else:
                known_steps[name] = value
        return replace(self, prior=Prior(distributions, parameters), known_steps=known_steps)

    def fingerprint(self) -> str:
        if not self.steps and self.columns is None:
            return self.base_model.fingerprint()
        return hash_values(
            self.base_model.fingerprint(),
            hash_source(ModelVariant),
            self.observation,
            self.columns and self.columns.fingerprint(),
        )

    def simulate(
        self,
        parameters: np.ndarray,
        nodes: np.ndarray,
        seeds: np.ndarray,
        max_edges: int | np.ndarray,
    ) -> SimulationOutput:
        base_count = len(self.base_model.prior.names)
        inferred_names = self.prior.names[base_count:]
        steps = {name: np.full(len(seeds), value) for name, value in self.known_steps.items()}
        steps.update(zip(inferred_names, parameters[:, base_count:].T, strict=True))
        base_model = self.base_model
        if self.columns and isinstance(base_model, BaseModel):
            base_model = replace(base_model, columns=self.columns)
        output = simulate_observed(
            base_model, steps, parameters[:, :base_count], nodes, seeds, max_edges
        )
        if self.columns:
            output = output._replace(batch=self.columns.observe(output.batch, self.name))
        padding = [(0, 0), (0, len(inferred_names)), (0, 0)]
        return output._replace(sufficient_statistics=np.pad(output.sufficient_statistics, padding))
