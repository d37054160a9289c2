"""The spectral radius and the spectral gap, by Lanczos iteration."""

import math

import numpy as np

from netsbi._utils.jit import jit_internal
from netsbi._utils.simd import load, reduce_sum, store
from netsbi.features.kernel_utils import find_max
from netsbi.features.sliced_adjacency import (
    SlicedAdjacency,
    build_sliced_adjacency,
    sum_neighbor_values,
)
from netsbi.graphs.adjacency import Adjacency, get_degree, get_node_count
from netsbi.graphs.array_types import FloatArray, IntArray
from netsbi.graphs.components import Components

_RADIUS_STEPS = 12
_MAX_GAP_STEPS = 2000
_FIRST_CONVERGENCE_CHECK = 32  # Each later check comes after 1.25 times as many steps.
_GAP_RELATIVE_TOLERANCE = 1e-6
_BREAKDOWN_SQUARED_NORM = 1e-20
_ROOT_TOLERANCE = 1e-13  # Relative to the bound on the eigenvalues.
_MAX_LAPLACIAN_EIGENVALUE = 2.0  # It is also the gap of a single edge.
_LANE_COUNT = 16  # It divides the length of every Lanczos vector. SLICE_SIZE divides it.


@jit_internal
def _find_top_tridiagonal_eigenvalue(
    diagonal: FloatArray, off_diagonal: FloatArray, size: int, bound: float
) -> float:
    """Descend from `bound` to the characteristic polynomial's largest root, by Laguerre's method.

    The polynomial is the product of the pivots of x·I − T. All of its roots are real, so the
    iteration is monotonic. `off_diagonal[0]` is 0.
    """
    x = bound
    while True:
        inverse_pivot = 0.0
        first_ratio = 0.0  # The pivot's first derivative, divided by the pivot.
        second_ratio = 0.0  # The same for its second derivative.
        inverse_sum = 0.0  # The sum of 1 / (x − root).
        inverse_square_sum = 0.0
        for index in range(size):
            coupling = off_diagonal[index] * off_diagonal[index] * inverse_pivot
            pivot = x - diagonal[index] - coupling
            if pivot <= 0:
                return x
            inverse_pivot = 1 / pivot
            second_ratio = coupling * (second_ratio - 2 * first_ratio * first_ratio) * inverse_pivot
            first_ratio = (1 + coupling * first_ratio) * inverse_pivot
            inverse_sum += first_ratio
            inverse_square_sum += first_ratio * first_ratio - second_ratio
        discriminant = (size - 1) * (size * inverse_square_sum - inverse_sum * inverse_sum)
        step = size / (inverse_sum + math.sqrt(abs(discriminant)))
        x -= step
        if not step > _ROOT_TOLERANCE * bound:
            return x


@jit_internal
def _allocate_vector(graph: SlicedAdjacency) -> FloatArray:
    """Return a zero per row of `graph`, padded to a multiple of `_LANE_COUNT`."""
    return np.zeros(_LANE_COUNT * (len(graph.nodes) // _LANE_COUNT + 1))


@jit_internal
def _estimate_top_eigenvalue(
    graph: SlicedAdjacency,
    scale: FloatArray,
    vector: FloatArray,
    deflated: FloatArray,
    bound: float,
    max_steps: int,
) -> float:
    """Estimate the largest eigenvalue of S·A·S − 2·k·kᵀ, where A is the adjacency matrix.

    Args:
        graph: The graph. The three vectors come from `_allocate_vector(graph)`.
        scale: The diagonal of S.
        vector: The start vector. It is overwritten.
        deflated: k, a unit eigenvector of S·A·S to exclude, or zeros.
        bound: An upper bound on the result.
        max_steps: The maximum number of Lanczos steps.
    """
    diagonal = np.zeros(max_steps + 1)
    off_diagonal = np.zeros(max_steps + 1)
    residual = _allocate_vector(graph)  # Holds the previous Lanczos vector when a step starts.
    scaled_vector = _allocate_vector(graph)
    neighbor_sums = _allocate_vector(graph)
    zeros = load(residual, 0, _LANE_COUNT)
    starts = range(0, len(vector), _LANE_COUNT)
    squared_norm = 0.0
    for value in vector:
        squared_norm += value * value
    estimate = -math.inf
    step = 0
    next_check = _FIRST_CONVERGENCE_CHECK
    while step < max_steps and squared_norm > _BREAKDOWN_SQUARED_NORM:
        inverse_norm = 1 / math.sqrt(squared_norm)
        products = zeros
        for start in starts:
            values = load(vector, start, _LANE_COUNT) * inverse_norm
            store(vector, start, values)
            store(scaled_vector, start, values * load(scale, start, _LANE_COUNT))
            products = products + values * load(deflated, start, _LANE_COUNT)
        deflation = 2 * reduce_sum(products)
        sum_neighbor_values(graph, scaled_vector, neighbor_sums)
        previous_norm = off_diagonal[step]
        products = zeros
        for start in starts:
            values = (
                load(neighbor_sums, start, _LANE_COUNT) * load(scale, start, _LANE_COUNT)
                - load(deflated, start, _LANE_COUNT) * deflation
                - load(residual, start, _LANE_COUNT) * previous_norm
            )
            store(residual, start, values)
            products = products + values * load(vector, start, _LANE_COUNT)
        projection = reduce_sum(products)
        products = zeros
        for start in starts:
            values = load(residual, start, _LANE_COUNT)
            values = values - load(vector, start, _LANE_COUNT) * projection
            store(residual, start, values)
            products = products + values * values
        squared_norm = reduce_sum(products)
        vector, residual = residual, vector
        diagonal[step] = projection
        step += 1
        off_diagonal[step] = math.sqrt(squared_norm)
        if step == next_check:
            previous_estimate = estimate
            estimate = _find_top_tridiagonal_eigenvalue(diagonal, off_diagonal, step, bound)
            if estimate - previous_estimate < _GAP_RELATIVE_TOLERANCE * abs(1 - estimate):
                return estimate
            next_check += next_check // 4
    return _find_top_tridiagonal_eigenvalue(diagonal, off_diagonal, step, bound) if step else 0.0


@jit_internal
def estimate_spectral_radius(graph: Adjacency) -> float:
    """Estimate the largest adjacency eigenvalue from below, in `_RADIUS_STEPS` steps."""
    sliced = build_sliced_adjacency(graph, np.arange(get_node_count(graph)))
    ones = _allocate_vector(sliced)
    ones[: len(sliced.nodes)] = 1
    max_degree = get_degree(graph, sliced.nodes[-1]) if len(sliced.nodes) else 0
    return _estimate_top_eigenvalue(
        sliced, ones, ones.copy(), _allocate_vector(sliced), float(max_degree), _RADIUS_STEPS
    )


@jit_internal
def _compute_component_gap(graph: Adjacency, nodes: IntArray) -> float:
    """Return the gap of the component `nodes`."""
    component = build_sliced_adjacency(graph, nodes)
    volume = 0
    for u in component.nodes:
        volume += get_degree(graph, u)
    scale = _allocate_vector(component)
    top_eigenvector = _allocate_vector(component)
    start_vector = _allocate_vector(component)
    for row, u in enumerate(component.nodes):
        scale[row] = 1 / math.sqrt(get_degree(graph, u))
        top_eigenvector[row] = math.sqrt(get_degree(graph, u) / volume)
        start_vector[row] = math.sin(1.0 + u * u)  # Not invariant under any automorphism.
    return 1 - _estimate_top_eigenvalue(
        component, scale, start_vector, top_eigenvector, 1.0, _MAX_GAP_STEPS
    )


@jit_internal
def compute_spectral_gap(graph: Adjacency, components: Components) -> float:
    """Return the second-smallest eigenvalue of the largest component's normalized Laplacian.

    It is 0 without edges. If several components are largest, it is the smallest of their gaps,
    which does not depend on node labels.
    """
    largest_size = find_max(components.sizes)
    if largest_size <= 2:
        return _MAX_LAPLACIAN_EIGENVALUE if largest_size == 2 else 0.0
    # Group the nodes by component with a counting sort.
    component_starts = np.zeros(len(components.sizes) + 1, np.int64)
    for component in range(len(components.sizes)):
        component_starts[component + 1] = component_starts[component] + components.sizes[component]
    filled_counts = np.zeros(len(components.sizes), np.int64)
    grouped_nodes = np.empty(len(components.labels), np.int64)
    for u in range(len(components.labels)):
        component = components.labels[u]
        grouped_nodes[component_starts[component] + filled_counts[component]] = u
        filled_counts[component] += 1
    gap = _MAX_LAPLACIAN_EIGENVALUE
    for component in range(len(components.sizes)):
        if components.sizes[component] == largest_size:
            nodes = grouped_nodes[component_starts[component] : component_starts[component + 1]]
            gap = min(gap, _compute_component_gap(graph, nodes))
    return gap
