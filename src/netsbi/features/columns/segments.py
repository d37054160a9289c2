"""Sums over consecutive segments of an array, such as the arcs of each graph or of each node."""

from typing import NamedTuple

import numpy as np

from netsbi._utils.jit import jit_cached
from netsbi.graphs.array_types import FloatArray, IntArray


class ClassSums(NamedTuple):
    """The sum and the number of the values in each class, both of shape (segments, classes)."""

    sums: np.ndarray
    counts: np.ndarray

    def compute_means(self, pseudo_count: float = 0.0, default: float = 0.0) -> np.ndarray:
        """Return the means, shrunk toward `default` as if it occurred `pseudo_count` times."""
        weight = pseudo_count + 1e-12
        return (self.sums + weight * default) / (self.counts + weight)


@jit_cached
def _add_values(offsets: IntArray, values: FloatArray, classes: IntArray, out: ClassSums) -> None:
    for segment in range(len(offsets) - 1):
        for index in range(np.uint64(offsets[segment]), np.uint64(offsets[segment + 1])):
            if values[index] == values[index]:  # Not NaN.
                out.sums[segment, classes[index]] += values[index]
                out.counts[segment, classes[index]] += 1


def sum_by_class(
    offsets: np.ndarray, values: np.ndarray, classes: np.ndarray, class_count: int
) -> ClassSums:
    """Sum `values` by segment and class, skipping NaN.

    Args:
        offsets: Segment i is `values[offsets[i]:offsets[i + 1]]`.
        values: Numbers, which are rounded to float32.
        classes: The class of each value, from 0 to `class_count` − 1.
        class_count: The number of classes.
    """
    shape = (len(offsets) - 1, class_count)
    out = ClassSums(sums=np.zeros(shape), counts=np.zeros(shape))
    _add_values(
        np.ascontiguousarray(offsets, np.int64),
        np.ascontiguousarray(values, np.float32),
        np.ascontiguousarray(classes, np.uint32),
        out,
    )
    return out


def count_by_class(offsets: np.ndarray, classes: np.ndarray, class_count: int) -> np.ndarray:
    """Return the number of elements of each class in each segment."""
    return sum_by_class(offsets, np.zeros(len(classes), np.float32), classes, class_count).counts


def compute_means(offsets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the mean of each segment without its NaN, or 0 if nothing remains."""
    return sum_by_class(offsets, values, np.zeros(len(values), np.uint32), 1).compute_means()[:, 0]


def center_values(offsets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Subtract from each value the mean of its segment."""
    return values - np.repeat(compute_means(offsets, values), np.diff(offsets))


def compute_sds(offsets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the population SD of each segment."""
    return np.sqrt(compute_means(offsets, center_values(offsets, values) ** 2))


def standardize_values(offsets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return each value's z-score within its segment, which is 0 in a constant segment."""
    sds = np.repeat(compute_sds(offsets, values), np.diff(offsets))
    return center_values(offsets, values) / np.where(sds > 1e-6, sds, 1)


def compute_correlations(offsets: np.ndarray, *variables: np.ndarray) -> list[np.ndarray]:
    """Return the correlations per segment of each pair of `variables`; 0 for a constant one."""
    z_scores = [standardize_values(offsets, values) for values in variables]
    return [
        compute_means(offsets, first * second)
        for index, first in enumerate(z_scores)
        for second in z_scores[:index]
    ]


def compute_root_histograms(
    offsets: np.ndarray, values: np.ndarray, lower_bounds: list[int]
) -> np.ndarray:
    """Return the square root of the fraction of each segment's counts in each bin.

    Bin 0 holds the counts below `lower_bounds[0]`. The root gives all bins similar variances.
    """
    bins = np.searchsorted(lower_bounds, np.arange(lower_bounds[-1] + 1), side="right")
    classes = bins.take(values.astype(np.intp), mode="clip")
    counts = count_by_class(offsets, classes, len(lower_bounds) + 1)
    return np.sqrt(counts / np.maximum(np.diff(offsets), 1)[:, None])
