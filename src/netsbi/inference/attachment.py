"""The attachment curve that a posterior implies, beside the one that a network's times show."""

from dataclasses import replace

import numpy as np

from netsbi.features.columns.attachment import (
    estimate_curves,
    estimate_exponents,
    tabulate_gains,
)
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.columns import create_equal_periods, list_column_kinds
from netsbi.inference.array_model import ArrayModel
from netsbi.inference.problem import Problem
from netsbi.inference.schema import AttachmentSummary
from netsbi.simulators.column_models import observe_columns
from netsbi.simulators.columns import MissingColumnError

_MIN_GRAPH_COUNT = 40
_MAX_GRAPH_COUNT = 200
_TOTAL_SIZE = 400_000  # The nodes and edges of all graphs together.


class AttachmentSample(ArrayModel):
    """Attachment curves, with one column for each of the degrees 1, 2 to 3, 4 to 7 and so on.

    Attributes:
        predicted: One row per posterior predictive graph, or none if the model gives no times.
        observed: One row for a network that has times, and otherwise none. Each row has the
            exponent, its standard error, the relative rates, and the gains behind each rate.
    """

    predicted: np.ndarray
    observed: np.ndarray

    @staticmethod
    def split_curves(table: np.ndarray) -> list[np.ndarray]:
        """Return the rates and the gains of `predicted` or `observed`."""
        return np.split(table[:, 2:], 2, axis=1)

    def summarize(self) -> AttachmentSummary | None:
        """Return the exponents, or None if the model gives no times."""
        if not len(self.predicted):
            return None
        low, median, high = np.quantile(self.predicted[:, 0], [0.025, 0.5, 0.975])
        observed, standard_error = self.observed[0, :2] if len(self.observed) else (None, None)
        return AttachmentSummary(
            exponent=median, low=low, high=high, observed=observed, observed_se=standard_error
        )


def simulate_attachment_sample(
    problem: Problem, draws: np.ndarray, rng: np.random.Generator
) -> AttachmentSample:
    """Simulate histories from `draws`, at the network's resolution if it has times."""
    observed = problem.observed.load()
    doubling_count = int(observed.degrees.max()).bit_length()

    def compute_rows(batch: CsrGraphBatch) -> np.ndarray:
        if not batch.graph_count:
            return no_rows
        table = tabulate_gains(batch)
        return np.column_stack(
            [*estimate_exponents(table), *estimate_curves(table, doubling_count)]
        )

    no_rows = np.zeros((0, 2 + 2 * doubling_count))
    has_times = "time" in list_column_kinds(observed.column_names)
    if not has_times:
        period_ends = create_equal_periods(int(np.count_nonzero(observed.degrees)))
        columns = replace(problem.columns, period_ends=period_ends)
        problem = replace(problem, model=observe_columns(problem.model, columns))
    graph_count = int(np.clip(_TOTAL_SIZE / problem.size, _MIN_GRAPH_COUNT, _MAX_GRAPH_COUNT))
    try:
        graphs = problem.simulate(rng.choice(draws, graph_count), rng, compute_rows).graphs
    except MissingColumnError:
        return AttachmentSample(predicted=no_rows, observed=no_rows)
    return AttachmentSample(
        predicted=graphs.compute_features(compute_rows),
        observed=compute_rows(observed) if has_times else no_rows,
    )
