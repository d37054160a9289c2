"""A literal networkx implementation of the library's mechanisms, and of the mixture's options.

An event takes the graph, the acting node, the degrees when that node began, the parameters by name
and a generator. Hidden node state is in the nodes' attributes.
"""

import math

import networkx as nx
import numpy as np
from simulators.reference_models import sample_item


def link(graph, u, v):
    if u is None or v is None or u == v or graph.has_edge(u, v):
        return False
    graph.add_edge(u, v)
    return True


def link_first_possible(graph, sample_pair, attempt_count):
    for _ in range(attempt_count):
        if link(graph, *sample_pair()):
            return


def sample_neighbor(graph, node, rng):
    return sample_item(graph[node], rng) if node is not None and graph.degree(node) else None


def sample_other_node(graph, actor, rng):
    return sample_item([u for u in graph if u != actor], rng)


def sample_by_degree(degrees, rng):
    return sample_item(degrees, rng, list(degrees.values()))


def sample_by_weight(graph, rng):
    return sample_item(graph, rng, [weight for _, weight in graph.nodes(data="weight")])


def find_nearby_node(graph, source, center, spread, rng):
    point = center + spread / math.sqrt(len(graph)) * rng.standard_normal(2)
    point = 1 - np.abs(point % 2 - 1)  # Reflects at the borders.
    candidates = list(nx.non_neighbors(graph, source))
    return min(candidates, key=lambda u: math.dist(graph.nodes[u]["position"], point), default=None)


def attach_randomly(graph, actor, degrees, parameters, rng):
    if candidates := list(nx.non_neighbors(graph, actor)):
        link(graph, actor, sample_item(candidates, rng))


def link_household(graph, actor, degrees, parameters, rng):
    for member in range(graph.nodes[actor]["head"], actor):
        link(graph, actor, member)


def duplicate(graph, actor, degrees, parameters, rng):
    for _ in range(32):
        source = int(rng.integers(actor))
        targets = [u for u in graph[source] if rng.random() < parameters["duplication_retention"]]
        targets += [source] * (rng.random() < parameters["duplication_link"])
        if sum(link(graph, actor, u) for u in targets):
            return


def form_team(graph, actor, degrees, parameters, rng):
    loyalty = parameters["team_loyalty"]
    if graph.degree(actor) and rng.random() < loyalty:
        lead = sample_neighbor(graph, actor, rng)
    elif rng.random() < parameters["team_prestige"]:
        lead = sample_by_degree(degrees, rng)
    else:
        lead = sample_other_node(graph, actor, rng)
    link(graph, actor, lead)
    members = [actor, lead]
    further_count = rng.geometric(1 / (1 + parameters["team_members"])) - 1
    for _ in range(min(further_count, len(graph) - 2)):
        is_loyal = rng.random() < loyalty
        new = (
            sample_neighbor(graph, lead, rng) if is_loyal else sample_other_node(graph, actor, rng)
        )
        for member in members:
            link(graph, member, new)
        members.append(new)


def link_spatially(graph, actor, degrees, parameters, rng):
    rival_count = int(parameters["spatial_rivals"] + rng.random())
    positions = graph.nodes(data="position")
    proposals = [
        (u, find_nearby_node(graph, u, positions[u], parameters["spatial_spread"], rng))
        for u in [actor, *(sample_other_node(graph, actor, rng) for _ in range(rival_count))]
    ]
    if proposals := [(u, v) for u, v in proposals if v is not None]:
        link(graph, *min(proposals, key=lambda pair: math.dist(*(positions[u] for u in pair))))


def link_to_niche(graph, actor, degrees, parameters, rng):
    niche = graph.nodes[actor]["niche"]
    link(graph, actor, find_nearby_node(graph, actor, niche, parameters["niche_spread"], rng))


def link_in_community(graph, actor, degrees, parameters, rng):
    members = [u for u, group in graph.nodes(data="group") if group == graph.nodes[actor]["group"]]

    def sample_pair():
        member = sample_item(members, rng)
        if rng.random() < parameters["community_redirection"] and graph.degree(member):
            member = sample_neighbor(graph, member, rng)
        return actor, member if member in members else None

    link_first_possible(graph, sample_pair, 32)


def link_by_popularity(graph, actor, degrees, parameters, rng):
    link_first_possible(graph, lambda: (actor, sample_by_weight(graph, rng)), 64)


def link_in_core(graph, actor, degrees, parameters, rng):
    link_first_possible(graph, lambda: [sample_by_weight(graph, rng) for _ in range(2)], 64)


def link_by_age(graph, actor, degrees, parameters, rng):
    ages = np.arange(1, actor + 1)
    power = 1 - parameters["ageing_exponent"]
    weights = np.abs((ages + 1.0) ** power - ages**power)
    link_first_possible(graph, lambda: (actor, actor - int(sample_item(ages, rng, weights))), 32)


def close_triad(graph, actor, degrees, parameters, rng):
    def sample_pair():
        node = sample_other_node(graph, actor, rng)
        return node, sample_neighbor(graph, sample_neighbor(graph, node, rng), rng)

    link_first_possible(graph, sample_pair, 16)


def link_rich_club(graph, actor, degrees, parameters, rng):
    link_first_possible(graph, lambda: [sample_by_degree(degrees, rng) for _ in range(2)], 32)


REFERENCE_EVENTS = {
    "ra": attach_randomly,
    "household": link_household,
    "duplication": duplicate,
    "team": form_team,
    "spatial": link_spatially,
    "niche": link_to_niche,
    "community": link_in_community,
    "popularity": link_by_popularity,
    "core_periphery": link_in_core,
    "ageing": link_by_age,
    "closure": close_triad,
    "rich_club": link_rich_club,
}


def add_node(graph, parameters, rng):
    node = len(graph)
    state = {
        "head": node,
        "remaining": rng.poisson(parameters.get("housemates", 0)),
        "position": rng.random(2),
        "group": int(
            parameters.get("community_count", 1)
            * rng.random() ** parameters.get("community_skew", 1)
        ),
    }
    if node and graph.nodes[node - 1]["remaining"]:
        state = {key: graph.nodes[node - 1][key] for key in state}
        state["remaining"] -= 1
    weight = math.exp(parameters.get("popularity_sd", 0) * rng.standard_normal())
    graph.add_node(node, niche=rng.random(2), weight=weight, **state)


def simulate_mixture(keys, parameters, node_count, rng):
    """Simulate the mixture with the `keys` of a mixture file. A stage has one mechanism at most."""
    graph = nx.Graph()
    allowances = dict.fromkeys(REFERENCE_EVENTS, 0.0)

    def run_event(stage, actor, degrees, increment=1.0, max_allowance=1.0):
        [name] = keys[stage]
        allowances[name] = min(allowances[name] + increment, max_allowance)
        if keys.get("unit") != "edge" or allowances[name] > 0:
            allowances[name] += graph.number_of_edges()
            REFERENCE_EVENTS[name](graph, actor, degrees, parameters, rng)
            allowances[name] -= graph.number_of_edges()

    def run_step(actor):
        degrees = dict(graph.degree)
        if "each_node" in keys:
            link_household(graph, actor, degrees, parameters, rng)
        if "duplication_rate" in parameters:
            run_event("optional", actor, degrees, parameters["duplication_rate"], math.inf)
        elif rng.random() < parameters.get("duplication_probability", 0):
            run_event("optional", actor, degrees)
        rate = parameters["growth_rate"]
        min_links = {"at_least_one": 1, "fixed": rate}.get(keys.get("links"), 0)
        min_links = parameters.get("min_links", min_links)
        shape = parameters.get("growth_shape")
        activity = rng.gamma(shape) / shape if shape else 1
        late_rate = (rate - min_links) * parameters.get("late_fraction", 0)
        growth_count = rng.poisson((rate - min_links - late_rate) * activity)
        for _ in range(growth_count + int(min_links + rng.random())):
            run_event("growth", actor, degrees)
        for _ in range(rng.poisson(parameters.get("evolution_rate", 0))):
            run_event("evolution", actor, degrees)
        for _ in range(rng.poisson(late_rate)):
            run_event("growth", sample_item(graph, rng), dict(graph.degree))

    initial_count = keys.get("initial_nodes", 4)
    founder_count = max(int(parameters.get("founder_fraction", 0) * node_count), initial_count)
    for _ in range(founder_count):
        add_node(graph, parameters, rng)
    graph.add_edges_from(nx.complete_graph(initial_count).edges)
    for actor in range(initial_count, node_count):
        if actor >= founder_count:
            add_node(graph, parameters, rng)
        run_step(actor)
    return graph
