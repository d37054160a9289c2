"""The attributes that all of netsbi's model classes have."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from netsbi.priors.parameter import Parameter
from netsbi.priors.prior import Prior
from netsbi.simulators.columns import ObservedColumns


@dataclass(frozen=True)
class BaseModel:
    """Implements the attributes of `protocols.Model`. A subclass adds its two methods.

    Attributes:
        columns: The direction, attributes and times to simulate. With None, graphs have the
            columns that the model's own definition implies.
    """

    name: str
    prior: Prior
    min_nodes: int
    columns: ObservedColumns | None = field(default=None, kw_only=True)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.prior.parameters

    @property
    def observation(self) -> Mapping[str, bool | float | str]:
        return {}
