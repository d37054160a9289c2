import cloudpickle
import numba
import numpy as np
import pytest

from netsbi._utils.jit import jit_inline, jit_internal


@jit_inline
def scale_value(value, factor):
    return value * factor


@jit_internal
def sum_scaled_range(count, factor):
    if count < 0:
        raise ValueError("count is negative:", count)
    total = 0
    for value in np.arange(count):
        total += scale_value(value, factor)
    return total


@numba.njit
def sum_twice(count):
    return sum_scaled_range(count, 2) + sum_scaled_range(count, factor=3)


def test_a_callee_is_compiled_once_for_all_constants_and_has_no_machine_code():
    assert sum_twice(4) == 30
    [result] = sum_scaled_range.overloads.values()
    assert not result.library._compiled


def test_an_exception_in_a_callee_keeps_its_arguments():
    with pytest.raises(ValueError, match="negative:', -2"):
        sum_twice(-2)


def test_a_pickled_callee_can_be_rebuilt():
    sum_twice(1)
    states = scale_value._reduce_states() | {"uuid": "another process"}
    rebuilt = type(scale_value)._rebuild(**cloudpickle.loads(cloudpickle.dumps(states)))
    assert rebuilt is not scale_value
    assert numba.njit(lambda value: rebuilt(value, 5))(3) == 15
