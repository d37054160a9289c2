"""What do direction, attributes, dates and waves gain in EPE, and are the posteriors calibrated?

Each model is trained and scored on its own simulations, with its columns and without them.
"""

from functools import partial

import numpy as np
from resumable import run_missing_trials

import netsbi
from netsbi._utils.threads import limit_threads
from netsbi.evaluation.scores import score_estimator
from netsbi.graphs.columns import DIRECTION, OUTGOING, create_equal_periods
from netsbi.methods.motif_flow import MotifFlow
from netsbi.plugins.registry import resolve_model
from netsbi.protocols import Model
from netsbi.simulators.column_models import observe_columns
from netsbi.simulators.columns import ObservedColumns
from netsbi.simulators.sampling import Stream, sample_prior_predictive

NODE_COUNT = 500
WAVE_NODE_COUNT = 100
SIMULATION_COUNT = 8000
TEST_COUNT = 2000


class StructuralFlow(MotifFlow):
    """motif-flow on the undirected structure alone."""

    def features(self, graphs: netsbi.Graphs) -> np.ndarray:
        return netsbi.structural_features(graphs)


def create_wave_model() -> Model:
    """Return a directed model of three waves, the first of which is one fixed simulation."""
    fixed = {"growth_rate": 3, "evolution_rate": 1}
    first_wave = sample_prior_predictive(
        resolve_model("directed"), WAVE_NODE_COUNT, 0, range(1), fixed=fixed
    ).graphs.load()
    arcs = first_wave.to_edge_index().T[first_wave.arc_columns[DIRECTION] & OUTGOING != 0]
    model = netsbi.mixture(
        "waves",
        ["ra", "in_pa", "transitive"],
        evolution=["reciprocity", "cyclic"],
        dissolution=["decay", "open_decay", "one_way_decay"],
        priors={"growth_rate": "gamma(2, 1)", "evolution_rate": "gamma(2, 0.5)"},
    )
    return observe_columns(model, ObservedColumns(directed=True, first_wave=arcs, wave_count=3))


def score_model(
    model: Model, method_type: type[MotifFlow], node_count: int = NODE_COUNT
) -> dict[str, object]:
    estimator = netsbi.fit(model, method_type(members=1), node_count, SIMULATION_COUNT)
    test = sample_prior_predictive(model, node_count, 0, range(TEST_COUNT), Stream.TEST)
    measures = score_estimator(estimator, model.prior, test, test[:0], np.random.default_rng(0))[0]
    return {
        "nodes": node_count,
        "simulations": SIMULATION_COUNT,
        "test": TEST_COUNT,
        **{name: measures[name] for name in ("epe", "epe_se", "coverage_error")},
    }


if __name__ == "__main__":
    dates = ObservedColumns(period_ends=create_equal_periods(NODE_COUNT))
    models = {
        "directed: direction": resolve_model("directed"),
        "attributed: attributes": resolve_model("attributed"),
        "edgewise: dates": observe_columns(resolve_model("edgewise"), dates),
    }
    trials = {}
    for key, model in models.items():
        trials[key] = partial(score_model, model, MotifFlow)
        trials[f"{model.name}: none"] = partial(score_model, model, StructuralFlow)
    trials["waves: direction and waves"] = partial(
        score_model, create_wave_model(), MotifFlow, WAVE_NODE_COUNT
    )
    with limit_threads(1):
        run_missing_trials("column_accuracy", trials)
