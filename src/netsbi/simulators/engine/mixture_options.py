"""The options of a mixture other than its mechanisms, and the parameters that they add."""

from typing import Literal

from pydantic import BaseModel, Field

from netsbi.priors.distributions import Distribution, LogUniform, Uniform
from netsbi.priors.parameter import Parameter

type LinkDistribution = Literal["poisson", "overdispersed", "at_least_one", "fixed", "flexible"]

GROWTH_SHAPE = Parameter(
    "growth_shape",
    low=0,
    description="the Gamma shape of the growth rate's variation between nodes",
    label="growth shape",
)
MIN_LINKS = Parameter(
    "min_links",
    low=0,
    description="the number of growth events that every node has, up to growth_rate",
    label="minimum links",
)
LATE_FRACTION = Parameter(
    "late_fraction",
    low=0,
    high=1,
    description="the probability that a growth event starts at a uniformly drawn node",
    label="late events",
)
FOUNDER_FRACTION = Parameter(
    "founder_fraction",
    low=0,
    high=1,
    description="the fraction of the nodes that arrive before the first event",
    label="founders",
)


class MixtureOptions(BaseModel):
    """`netsbi.mixture` documents each option."""

    draw: Literal["edge", "node"] = "edge"
    links: LinkDistribution = "poisson"
    unit: Literal["event", "edge"] = "event"
    late: bool = False
    founders: bool = False
    initial_nodes: int = Field(default=4, ge=2, le=1000)

    @property
    def has_poisson_links(self) -> bool:
        """Whether the number of growth events is Poisson, given each node's activity."""
        return self.links in ("poisson", "overdispersed")

    def get_default_distributions(self) -> dict[Parameter, Distribution]:
        """Return the parameters that these options add, each with its default prior."""
        distributions: dict[Parameter, Distribution] = {}
        if self.links in ("overdispersed", "flexible"):
            distributions[GROWTH_SHAPE] = LogUniform(0.15, 30)
        if self.links == "flexible":
            distributions[MIN_LINKS] = LogUniform(0, 30, shift=1)
        if self.late:
            distributions[LATE_FRACTION] = Uniform()
        if self.founders:
            distributions[FOUNDER_FRACTION] = Uniform()
        return distributions
