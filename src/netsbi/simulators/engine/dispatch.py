"""Calling separately compiled functions of a graph by their address.

numba cannot cache a kernel that takes compiled functions as arguments, but an address is only an
integer. The growth loop is therefore compiled once, and finds a model's functions in
`g.dispatch_table`. Address 0 means that there is no function.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.dispatcher import Dispatcher
from numba.extending import intrinsic

from netsbi._utils.jit import jit_cached
from netsbi.simulators.engine.graph_struct import GRAPH_STATE_TYPE, GraphState

type GraphFunction = Callable[[GraphState], None]

# Every dispatch table starts with these fields.
STEP_INDEX = 0  # The function that runs for each node after those of the initial graph.
ARRIVAL_HOOK_INDEX = 1  # The function that runs for each node, before the step.
FOUNDER_COLUMN_INDEX = 2  # The index of `founder_fraction` in `g.parameters`, or 0 without it.
PREFIX_SIZE = 3

# The fields of a mechanism's entry in a mixture's table, relative to `g.mechanism_offset`.
EVENT_ADDRESS = 0
ON_ARRIVAL_ADDRESS = 1
FIRST_PARAMETER = 2  # An index into `g.parameters`.
PARAMETER_COUNT = 3
FIRST_TRAIT = 4  # An index into `g.traits`, or −1 for a mechanism without `on_arrival`.
FIRST_STATE_TRAIT = 5  # The `FIRST_TRAIT` of the mechanism's node state, or −1 without one.
ORIGIN = 6  # The value of `g.origin` while the mechanism runs.
FIRST_ATTRIBUTE = 7  # A column of `g.attribute_values`.
ATTRIBUTE_COUNT = 8
ENTRY_SIZE = 9

TRAITS_PER_NODE = 4

_SIGNATURE = types.void(GRAPH_STATE_TYPE)


def jit_graph_function(function: GraphFunction) -> Dispatcher:
    """Decorate a function of netsbi that is called only by its address."""
    return jit_cached(function, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@cache  # numba's lookup takes longer than simulating a graph.
def get_address(function: Dispatcher) -> int:
    """Return the address of the machine code of `function(g)`, compiling it if necessary."""
    function.compile(_SIGNATURE)
    compiled = function.overloads[_SIGNATURE.args]
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


@intrinsic
def call_address(typing_context: object, address_type: object, graph_type: object) -> object:
    """In compiled code, `call_address(address, g)` calls the function and propagates its errors."""

    def generate(context: Any, builder: Any, signature: object, arguments: tuple) -> None:
        address, graph = arguments
        function_type = context.call_conv.get_function_type(types.void, [GRAPH_STATE_TYPE])
        function = builder.inttoptr(address, ir.PointerType(function_type))
        status, _ = context.call_conv.call_function(
            builder, function, types.void, [GRAPH_STATE_TYPE], [graph]
        )
        with builder.if_then(status.is_error, likely=False):
            context.call_conv.return_status_propagate(builder, status)

    return types.void(types.int64, graph_type), generate
