"""Linking within hidden communities."""

from netsbi.priors.parameter import Parameter
from netsbi.simulators import ops
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import mechanism, node_state

_MAX_ATTEMPTS = 32


@node_state(
    "membership",
    prior={"community_count": "loguniform(2, 100)", "community_skew": "uniform(1, 2.5)"},
    parameters=[
        Parameter(
            "community_count",
            low=1,
            high=1e6,
            description="the number of communities",
            label="communities",
        ),
        Parameter(
            "community_skew",
            low=1,
            high=100,
            description="the inequality of the communities' sizes, which are equal at 1",
            label="community skew",
        ),
    ],
)
def membership(g: GraphState) -> None:
    """Give each household the community floor(count × U^skew), which its members share."""
    head = ops.get_household_head(g, ops.new_node(g))
    if head == ops.new_node(g):
        group = int(ops.parameter(g, 0) * ops.uniform(g) ** ops.parameter(g, 1))
    else:
        group = ops.get_group(g, head)
    ops.join_group(g, group)


@mechanism(
    name="community",
    prior={"community_redirection": "beta(0.4, 1.2)"},
    stage="growth",
    description="communities",
    state=membership,
    parameters=[
        Parameter(
            "community_redirection",
            low=0,
            high=1,
            description="the probability that a community link goes to a member's neighbor",
            label="community redirection",
        )
    ],
)
def community(g: GraphState) -> None:
    """Communities: link to a member of the new node's own hidden group."""
    new_node = ops.new_node(g)
    for _ in range(_MAX_ATTEMPTS):
        member = ops.sample_group_member(g, new_node)
        if ops.uniform(g) < ops.parameter(g) and ops.degree(g, member):
            member = ops.random_neighbour(g, member)
        is_member = ops.get_group(g, member) == ops.get_group(g, new_node)
        if is_member and ops.link(g, new_node, member):
            return
