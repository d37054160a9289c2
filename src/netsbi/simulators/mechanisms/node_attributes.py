"""Mechanisms that link by a latent node attribute: a household, or a position on a circle."""

from netsbi.priors.parameter import Parameter
from netsbi.simulators import ops
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import mechanism
from netsbi.simulators.engine.rng import MAX_RATE


def _assign_household(g: GraphState) -> None:
    """Set the trait to the number of the household's members that have not yet arrived."""
    new_node = ops.new_node(g)
    if new_node and ops.trait(g, new_node - 1):
        ops.join_household(g, new_node - 1)
        remaining_members = ops.trait(g, new_node - 1) - 1
    else:
        remaining_members = ops.poisson(g, ops.parameter(g))
    ops.set_trait(g, new_node, remaining_members)


@mechanism(
    name="household",
    prior={"housemates": "gamma(1, 3)"},
    on_arrival=_assign_household,
    stage="each_node",
    description="households",
    parameters=[
        Parameter(
            "housemates",
            low=0,
            high=MAX_RATE,
            description="the mean number of members of a household besides its first",
            label="housemates",
            high_is_limit=True,
        )
    ],
)
def household(g: GraphState) -> None:
    """Households: nodes arrive in groups of 1 + Poisson(housemates), and each group is a clique."""
    new_node = ops.new_node(g)
    for member in range(ops.get_household_head(g, new_node), new_node):
        ops.link(g, new_node, member)


def _assign_position(g: GraphState) -> None:
    ops.set_trait(g, ops.new_node(g), ops.uniform(g))


@mechanism(
    name="homophily",
    prior={"choosiness": "loguniform(2, 100)"},
    on_arrival=_assign_position,
    stage="growth",
    description="latent homophily",
    parameters=[
        Parameter(
            "choosiness",
            low=0,
            high=MAX_RATE,
            description="the mean number of candidates that a homophily event compares",
            label="homophily candidates",
            high_is_limit=True,
        )
    ],
)
def homophily(g: GraphState) -> None:
    """Latent homophily: link to the nearest of `choosiness` candidates on a hidden circle."""
    new_node = ops.new_node(g)
    candidate_count = int(ops.parameter(g) + ops.uniform(g))  # Rounds at random, without bias.
    nearest = ops.NONE
    min_distance = 1.0
    for _ in range(candidate_count):
        candidate = ops.random_node(g, True)
        if candidate != ops.NONE:
            distance = 0.5 - abs(0.5 - abs(ops.trait(g, candidate) - ops.trait(g, new_node)))
            nearest = candidate if distance < min_distance else nearest
            min_distance = min(distance, min_distance)
    ops.link(g, new_node, nearest)
