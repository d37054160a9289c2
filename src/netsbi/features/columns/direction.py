"""The dyad census, the triad census and the degrees of directed graphs."""

import itertools
from collections import Counter
from typing import NamedTuple

import numpy as np

from netsbi.features.columns import segments
from netsbi.features.columns.triangles import count_triangle_codes
from netsbi.graphs.batch import CsrGraphBatch, compute_offsets
from netsbi.graphs.columns import DIRECTION, INCOMING, MUTUAL, OUTGOING

# The names of Holland and Leinhardt count a triad's mutual, asymmetric and null dyads.
TRIAD_NAMES = (
    *("003", "012", "102", "021D", "021U", "021C", "111D", "111U"),
    *("030T", "030C", "201", "120D", "120U", "120C", "210", "300"),
)
_DEGREE_BOUNDS = [1, 2, 3, 4, 6, 8, 11, 16, 24, 48, 96]


class DirectedDegrees(NamedTuple):
    """Per node, its numbers of one-way arcs out, of one-way arcs in, and of mutual pairs."""

    one_way_out: np.ndarray
    one_way_in: np.ndarray
    mutual: np.ndarray

    @property
    def in_degrees(self) -> np.ndarray:
        return self.one_way_in + self.mutual

    @property
    def out_degrees(self) -> np.ndarray:
        return self.one_way_out + self.mutual


def count_directed_degrees(batch: CsrGraphBatch, codes: np.ndarray) -> DirectedDegrees:
    counts = segments.count_by_class(compute_offsets(batch.degrees), codes, MUTUAL + 1)
    return DirectedDegrees(counts[:, OUTGOING], counts[:, INCOMING], counts[:, MUTUAL])


def _classify_triad(uv: int, vw: int, uw: int) -> int:
    """Return the index in `TRIAD_NAMES` of the triad whose pairs have these direction codes."""
    codes = {(0, 1): uv, (1, 2): vw, (0, 2): uw}
    mutual_pairs = [pair for pair, code in codes.items() if code == MUTUAL]
    arcs = [
        pair if code == OUTGOING else pair[::-1]
        for pair, code in codes.items()
        if code in (OUTGOING, INCOMING)
    ]
    name = f"{len(mutual_pairs)}{len(arcs)}{3 - len(mutual_pairs) - len(arcs)}"
    has_common_source = 2 in Counter(source for source, _ in arcs).values()
    has_common_target = 2 in Counter(target for _, target in arcs).values()
    if name == "111":
        name += "D" if arcs[0][1] in mutual_pairs[0] else "U"
    elif name == "030":
        name += "T" if has_common_source else "C"
    elif len(arcs) == 2:
        name += "D" if has_common_source else "U" if has_common_target else "C"
    return TRIAD_NAMES.index(name)


def _build_triangle_matrix() -> np.ndarray:
    """Return, per triple of codes, 1 for its triad and −1 for each of the wedges that it closes."""
    matrix = np.zeros((MUTUAL + 1,) * 3 + (len(TRIAD_NAMES),))
    for uv, vw, uw in itertools.product((OUTGOING, INCOMING, MUTUAL), repeat=3):
        matrix[uv, vw, uw, _classify_triad(uv, vw, uw)] += 1
        for wedge in ((0, vw, uw), (uv, 0, uw), (uv, vw, 0)):
            matrix[uv, vw, uw, _classify_triad(*wedge)] -= 1
    return matrix


_TRIANGLE_MATRIX = _build_triangle_matrix()


def _sum_by_graph(batch: CsrGraphBatch, node_values: np.ndarray) -> np.ndarray:
    return np.diff(compute_offsets(node_values.astype(np.int64))[batch.node_offsets])


def compute_triad_census(batch: CsrGraphBatch) -> np.ndarray:
    """Return the number of triads of each of `TRIAD_NAMES`, shape (graphs, 16)."""
    codes = batch.arc_columns[DIRECTION]
    census = np.tensordot(count_triangle_codes(batch, codes), _TRIANGLE_MATRIX, axes=3)
    degrees = count_directed_degrees(batch, codes)
    degrees_by_code = dict(zip((OUTGOING, INCOMING, MUTUAL), degrees, strict=True))
    for first, second in itertools.combinations_with_replacement(degrees_by_code, 2):
        first_count = degrees_by_code[first]
        second_count = (first_count - 1) / 2 if first == second else degrees_by_code[second]
        wedge_counts = _sum_by_graph(batch, first_count * second_count)
        census[:, _classify_triad(first, 0, second)] += wedge_counts
    # Each dyad is in n − 2 triads. Those that are not counted yet have no other edge.
    node_counts = batch.node_counts.astype(float)
    mutual_counts, asymmetric_counts = _count_dyads(batch, degrees)
    for name, digit, dyad_counts in (("102", 0, mutual_counts), ("012", 1, asymmetric_counts)):
        dyads_per_triad = [int(triad[digit]) for triad in TRIAD_NAMES]
        remaining_count = dyad_counts * (node_counts - 2) - census @ dyads_per_triad
        census[:, TRIAD_NAMES.index(name)] = remaining_count
    census[:, 0] = node_counts * (node_counts - 1) * (node_counts - 2) / 6 - census.sum(axis=1)
    return census


def _count_dyads(batch: CsrGraphBatch, degrees: DirectedDegrees) -> tuple[np.ndarray, np.ndarray]:
    """Return each graph's numbers of mutual and of asymmetric dyads."""
    return _sum_by_graph(batch, degrees.mutual) / 2, _sum_by_graph(batch, degrees.one_way_out)


def compute_direction_statistics(batch: CsrGraphBatch) -> dict[str, np.ndarray]:
    """Return the check statistics of a batch that has directions, one value per graph."""
    offsets = batch.node_offsets
    degrees = count_directed_degrees(batch, batch.arc_columns[DIRECTION])
    mutual_counts, asymmetric_counts = _count_dyads(batch, degrees)
    statistics = {
        "reciprocity": 2 * mutual_counts / np.maximum(2 * mutual_counts + asymmetric_counts, 1),
        "mutual_dyads": mutual_counts,
        "asymmetric_dyads": asymmetric_counts,
    }
    for name, values in (("in_degree", degrees.in_degrees), ("out_degree", degrees.out_degrees)):
        statistics[f"{name}_sd"] = segments.compute_sds(offsets, values)
        statistics[f"max_{name}"] = np.maximum.reduceat(values, offsets[:-1])
        statistics[f"{name}_0"] = _sum_by_graph(batch, values == 0)
    [statistics["in_out_correlation"]] = segments.compute_correlations(
        offsets, degrees.in_degrees, degrees.out_degrees
    )
    for name, counts in zip(TRIAD_NAMES, compute_triad_census(batch).T, strict=True):
        statistics[f"triad_{name}"] = counts
    return statistics


def compute_degree_histograms(batch: CsrGraphBatch, size: int) -> dict[str, np.ndarray]:
    """Count nodes by `in_degree` and by `out_degree`. The last bin includes all larger degrees."""
    degrees = count_directed_degrees(batch, batch.arc_columns[DIRECTION])
    return {
        name: segments.count_by_class(batch.node_offsets, np.minimum(values, size - 1), size)
        for name, values in (("in_degree", degrees.in_degrees), ("out_degree", degrees.out_degrees))
    }


def compute_direction_features(batch: CsrGraphBatch) -> list[np.ndarray]:
    """Return blocks of feature columns, each with one row per graph."""
    offsets = batch.node_offsets
    codes = batch.arc_columns[DIRECTION]
    statistics = compute_direction_statistics(batch)
    reciprocity = statistics.pop("reciprocity")
    correlation = statistics.pop("in_out_correlation")
    census = np.column_stack([statistics[f"triad_{name}"] for name in TRIAD_NAMES])
    blocks = [reciprocity, correlation, *map(np.log1p, statistics.values())]
    for null_count in "01":  # The closed triads, then the open ones.
        counts = census[:, [name[2] == null_count for name in TRIAD_NAMES]]
        blocks.append(np.sqrt((counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True)))

    degrees = count_directed_degrees(batch, codes)
    all_degrees = [*degrees, degrees.in_degrees, degrees.out_degrees]
    log_degrees = [np.log1p(values, dtype=np.float32) for values in all_degrees]
    blocks += [
        segments.compute_root_histograms(offsets, item, _DEGREE_BOUNDS) for item in all_degrees
    ]
    blocks += [segments.compute_means(offsets, values) for values in log_degrees]
    blocks += [segments.compute_sds(offsets, values) for values in log_degrees]
    blocks += segments.compute_correlations(offsets, *log_degrees)

    # Each is a mean over one-way arcs out, one-way arcs in, and mutual pairs.
    sources, targets = batch.to_edge_index()
    z_scores = [
        segments.standardize_values(offsets, values).astype(np.float32)
        for values in log_degrees[-2:]
    ]
    arc_values = [batch.degrees[sources] < batch.degrees[targets]]
    for source_scores in z_scores:
        arc_values.append(source_scores[sources])
        arc_values += [source_scores[sources] * scores[targets] for scores in z_scores]
    for values in arc_values:
        sums = segments.sum_by_class(batch.arc_offsets, values, codes, MUTUAL + 1)
        blocks.append(sums.compute_means(pseudo_count=1)[:, OUTGOING:])
    return blocks
