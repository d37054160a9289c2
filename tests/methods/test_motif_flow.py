from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from neural.tasks import NODE_COUNT, build_task, fit_estimator, sample_draws

from netsbi import Graphs
from netsbi.features.structural import STRUCTURAL_FEATURE_COUNT, STRUCTURAL_FEATURE_GROUPS
from netsbi.methods.motif_flow import MotifFlow


@pytest.fixture(scope="module")
def estimator():
    return fit_estimator(MotifFlow(members=2, epochs=4))


@pytest.mark.parametrize("graph", [nx.empty_graph(30), nx.complete_graph(30), nx.star_graph(29)])
def test_the_density_is_finite_on_extreme_graphs(estimator, graph):
    draws = sample_draws(estimator, graph)[0]
    assert np.isfinite(estimator.posterior([graph] * 50).log_prob(draws)).all()


def test_only_the_summaries_get_no_noise():
    # Features of direction, attributes and time follow the structural ones.
    mask = MotifFlow().get_noise_mask(STRUCTURAL_FEATURE_COUNT + 5)
    assert np.flatnonzero(~mask).tolist() == [*range(STRUCTURAL_FEATURE_GROUPS["summaries"])]


def test_a_subclass_with_other_features_may_add_noise_to_all():
    class EdgeCountFlow(MotifFlow):
        def features(self, graphs):
            return graphs.edges[:, None]

    assert EdgeCountFlow().get_noise_mask(1).tolist() == [True]


def test_an_observed_graph_shortens_only_the_default_schedule():
    task = build_task(observed=Graphs.from_networkx([nx.cycle_graph(NODE_COUNT)]))
    assert MotifFlow().get_task_config(build_task()).epochs == 60
    assert MotifFlow().get_task_config(task).epochs == 30
    assert MotifFlow(epochs=50).get_task_config(task).epochs == 50


@pytest.mark.parametrize(("example_count", "batch_size"), [(500, 128), (9999, 128), (10_000, 256)])
def test_an_observed_graph_gets_two_members_and_larger_batches(example_count, batch_size):
    task = build_task(observed=Graphs.from_networkx([nx.cycle_graph(NODE_COUNT)]))
    task = replace(task, training=task.training[np.zeros(example_count, int)])
    config = MotifFlow().get_task_config(task)
    assert (config.members, config.batch_size) == (2, batch_size)
