"""A literal networkx implementation of the mechanisms of direction, attributes and waves.

Each event takes a graph whose nodes have the attribute `value`, the acting node and a generator.
"""

import networkx as nx
import numpy as np

MAX_ATTEMPTS = 32


def sample_item(items, rng, weights=None):
    """Return None if there is no item."""
    items = list(items)
    if not items:
        return None
    if weights is None:
        return items[rng.integers(len(items))]
    return items[rng.choice(len(items), p=np.divide(weights, sum(weights)))]


def list_candidates(graph, actor):
    return [node for node in graph if node != actor and not graph.has_edge(actor, node)]


def link(graph, u, v):
    is_new = v is not None and u != v and not graph.has_edge(u, v)
    if is_new:
        graph.add_edge(u, v)
    return is_new


def walk_two_steps(adjacency, node, rng):
    middle = sample_item(adjacency[node], rng)
    return None if middle is None else sample_item(adjacency[middle], rng)


def attach_uniformly(graph, actor, rng):
    link(graph, actor, sample_item(list_candidates(graph, actor), rng))


def reciprocate(graph, actor, rng):
    pairs = list(graph.to_undirected(as_view=True).edges)
    for _ in range(MAX_ATTEMPTS):
        if link(graph, *sample_item(pairs, rng)[:: sample_item([1, -1], rng)]):
            return


def close_transitively(graph, actor, rng):
    for _ in range(MAX_ATTEMPTS):
        if link(graph, actor, walk_two_steps(graph.succ, actor, rng)):
            return


def close_cyclically(graph, actor, rng):
    for _ in range(MAX_ATTEMPTS):
        node = sample_item(set(graph) - {actor}, rng)
        if link(graph, node, walk_two_steps(graph.pred, node, rng)):
            return


def attach_by_in_degree(graph, actor, rng):
    candidates = [node for node in list_candidates(graph, actor) if graph.pred[node]]
    link(graph, actor, sample_item(candidates, rng, [len(graph.pred[u]) for u in candidates]))


def attach_by_out_degree(graph, actor, rng):
    candidates = [node for node in list_candidates(graph, actor) if graph.succ[node]]
    link(graph, actor, sample_item(candidates, rng, [len(graph.succ[u]) for u in candidates]))


def link_within_category(graph, actor, rng):
    values = graph.nodes(data="value")
    candidates = [node for node in list_candidates(graph, actor) if values[node] == values[actor]]
    link(graph, actor, sample_item(candidates, rng))


def link_to_similar_number(graph, actor, rng):
    values = graph.nodes(data="value")
    if candidates := list_candidates(graph, actor):
        drawn = rng.choice(candidates, 10).tolist()
        link(graph, actor, min(drawn, key=lambda node: abs(values[node] - values[actor])))


def create_attractiveness_event(get_score, log_ratio):
    def attach(graph, actor, rng):
        candidates = list_candidates(graph, actor)
        scores = np.array([get_score(graph.nodes[node]["value"]) for node in candidates])
        link(graph, actor, sample_item(candidates, rng, np.exp(log_ratio * scores)))

    return attach


def grow_graph(values, event, rng, *, is_evolution):
    """Grow by `ra` and `event`, each at the rate 1.5, with one node per value."""
    graph = nx.DiGraph()
    for actor, value in enumerate(rng.permutation(values).tolist()):
        graph.add_node(actor, value=value)
        if actor < 4:
            graph.add_edges_from((actor, older) for older in range(actor))
            continue
        events = [attach_uniformly] * rng.poisson(1.5) + [event] * rng.poisson(1.5)
        for index in range(len(events)) if is_evolution else rng.permutation(len(events)):
            events[index](graph, actor, rng)
    return graph


def is_any_edge(graph, u, v):
    return True


def is_open_edge(graph, u, v):
    return set(nx.all_neighbors(graph, u)).isdisjoint(nx.all_neighbors(graph, v))


def is_one_way_arc(graph, u, v):
    return not graph.has_edge(v, u)


def evolve_wave(wave, can_dissolve, decay_rate, rng):
    """Return the next wave. Each node lets edges dissolve, then makes Poisson(1) uniform links."""
    graph = wave.copy()
    for actor in rng.permutation(len(graph)).tolist():
        edges = list(graph.edges)
        for index in np.flatnonzero(rng.random(len(edges)) < -np.expm1(-decay_rate / len(graph))):
            if can_dissolve(graph, *edges[index]):
                graph.remove_edge(*edges[index])
        for _ in range(rng.poisson(1)):
            attach_uniformly(graph, actor, rng)
    return graph
