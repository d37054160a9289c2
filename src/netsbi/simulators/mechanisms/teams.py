"""Team assembly: each event makes a clique, as a paper does among its authors."""

import math

from netsbi.priors.parameter import Parameter
from netsbi.simulators import ops
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import mechanism


def _reserve_member_list(g: GraphState) -> None:
    """Do nothing. The hook gives `team` its traits, which hold the current team's members."""


@mechanism(
    name="team",
    prior={
        "team_members": "loguniform(0.5, 6)",
        "team_loyalty": "uniform(0, 1)",
        "team_prestige": "uniform(0, 1)",
    },
    on_arrival=_reserve_member_list,
    stage="growth",
    description="teams",
    parameters=[
        Parameter(
            "team_members",
            low=0,
            high=1000,
            description="the mean number of a team's members besides the new node and the lead",
            label="further members",
            high_is_limit=True,
        ),
        Parameter(
            "team_loyalty",
            low=0,
            high=1,
            description="the probability that a lead or a member is an earlier partner",
            label="team loyalty",
        ),
        Parameter(
            "team_prestige",
            low=0,
            high=1,
            description="the probability that any other lead is drawn by degree, not uniformly",
            label="team prestige",
        ),
    ],
)
def team(g: GraphState) -> None:
    """Teams: the new node forms a clique with a lead and further members, often its partners."""
    new_node = ops.new_node(g)
    loyalty = ops.parameter(g, 1)
    if ops.degree(g, new_node) and ops.uniform(g) < loyalty:
        lead = ops.random_neighbour(g, new_node)
    else:
        lead = ops.node_by_degree(g) if ops.uniform(g) < ops.parameter(g, 2) else ops.random_node(g)
    further_count = ops.poisson(g, -math.log1p(-ops.uniform(g)) * ops.parameter(g, 0))  # Geometric.
    ops.set_trait(g, 0, new_node)  # The trait of node i is member i.
    member = lead
    for size in range(1, min(2 + further_count, ops.get_node_count(g))):
        ops.set_trait(g, size, member)
        for index in range(size):
            ops.link(g, int(ops.trait(g, index)), member)
        member = ops.random_neighbour(g, lead) if ops.uniform(g) < loyalty else ops.random_node(g)
