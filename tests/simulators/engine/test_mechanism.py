import numpy as np
import pytest

import netsbi
from netsbi import InputError, Parameter, ops
from netsbi.simulators.engine.mixture import compose
from netsbi.simulators.engine.mixture_options import MixtureOptions
from netsbi.simulators.mechanisms.attachment import random_attachment


def link_to_missing_node(g):
    ops.link(g, ops.new_node(g), 10**6)


def loop_forever(g):
    while ops.degree(g, 0) >= 0:
        pass


def index_out_of_bounds(g):
    ops.link(g, 0, np.zeros(2, np.int64)[ops.new_node(g)])


def call_unknown_operation(g):
    ops.lnk(g, 0, 1)


def read_undeclared_parameter(g):
    ops.parameter(g)


def sample_with_infinite_rate(g):
    ops.poisson(g, np.inf)


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (link_to_missing_node, "node that does not exist"),
        (loop_forever, "does not finish"),
        (index_out_of_bounds, "out of bounds"),
        (call_unknown_operation, "does not compile"),
        (read_undeclared_parameter, "its prior does not have"),
        (sample_with_infinite_rate, "between 0 and 100,000"),
    ],
)
def test_faulty_mechanism_raises_input_error(event, message):
    with pytest.raises(InputError, match=message):
        netsbi.simulate(netsbi.mixture("faulty", [netsbi.mechanism("faulty")(event)]), 20, 5)


def test_mechanisms_from_one_factory_have_different_fingerprints():
    def create_model(target):
        @netsbi.mechanism("star")
        def link_to_target(g):
            ops.link(g, ops.new_node(g), target)

        return netsbi.mixture("star", [link_to_target])

    assert create_model(0).fingerprint() != create_model(1).fingerprint()


def test_declared_range_of_a_mechanism_applies_in_a_mixture():
    declare = netsbi.mechanism("own", {"x": "uniform(1, 2)"}, parameters=[Parameter("x", 1, 3)])
    model = netsbi.mixture("own", [declare(read_undeclared_parameter)])
    assert netsbi.simulate(model, 10, parameters={"x": 3})["x"].item() == 3
    with pytest.raises(InputError, match="x must be between 1 and 3"):
        netsbi.variant("wider", model, {"x": "uniform(0, 2)"})


@pytest.mark.parametrize(
    ("name", "prior"),
    [("shape", None), ("mine", {"growth_shape": "uniform(1, 2)"})],  # A weight is growth_NAME.
)
def test_parameter_with_the_name_of_an_option_is_refused(name, prior):
    growth = [random_attachment, netsbi.mechanism(name, prior)(read_undeclared_parameter)]
    with pytest.raises(InputError, match="'growth_shape' is defined twice"):
        compose("mine", growth, options=MixtureOptions(links="overdispersed"))
