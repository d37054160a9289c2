"""A mechanism: one function of a growing graph, compiled separately from the growth loop."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import FunctionType
from typing import Literal, NamedTuple

import numba
from numba.core.dispatcher import Dispatcher
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from netsbi._utils.fingerprint import hash_callables
from netsbi._utils.source_hash import hash_source, hash_values
from netsbi.errors import InputError
from netsbi.priors.parameter import Parameter
from netsbi.priors.prior import DistributionsByName, Prior
from netsbi.simulators.columns import AttributeInput
from netsbi.simulators.engine.dispatch import GraphFunction, get_address, jit_graph_function

type Stage = Literal["growth", "evolution", "each_node", "optional", "dissolution", "state"]

_MAX_COMPILER_MESSAGE_LINES = 14


class CompiledMechanism(NamedTuple):
    """A mechanism's numba functions. Addresses are not stored: they differ between processes."""

    event: Dispatcher
    on_arrival: Dispatcher | None
    state_hash: str  # Of a user's functions.


@dataclass(frozen=True, eq=False)
class Mechanism:
    """One kind of event in a mixture. `mechanism` documents the attributes.

    A node state is a mechanism of the stage "state", whose event runs when a node arrives.
    """

    name: str
    event: GraphFunction
    prior: Prior | None
    on_arrival: GraphFunction | None
    stage: Stage | None
    description: str
    state: Mechanism | None = None
    attributes: tuple[AttributeInput, ...] = ()
    directed: bool = False

    @property
    def summary(self) -> str:
        """The first line of the event's docstring, which describes the event in one sentence."""
        return (self.event.__doc__ or self.description).strip().partition("\n")[0]

    def fingerprint(self) -> str:
        """Return a hash of the code, and of the values that are compiled into it."""
        if self._is_built_in:
            return hash_values(hash_source(self.event), self.name)
        return self.compile().state_hash

    def compile(self) -> CompiledMechanism:
        """Compile the functions on the first call.

        Raises:
            InputError: If numba cannot compile a user's function.
        """
        return self._compiled

    @property
    def _is_built_in(self) -> bool:
        return self.event.__module__.startswith("netsbi.")

    @cached_property
    def _compiled(self) -> CompiledMechanism:
        return CompiledMechanism(
            event=self._compile_function(self.event),
            on_arrival=self._compile_function(self.on_arrival) if self.on_arrival else None,
            # numba freezes globals and closures now, so later changes must not alter the hash.
            state_hash="" if self._is_built_in else hash_callables(self.event, self.on_arrival),
        )

    def _compile_function(self, function: GraphFunction) -> Dispatcher:
        if self._is_built_in:
            return jit_graph_function(function)
        if not isinstance(function, FunctionType):
            raise InputError(
                f"The mechanism {self.name!r} must be a plain function, not {function!r}."
            )
        # A user's function may index arrays of its own, so bounds are checked.
        compiled = numba.njit(boundscheck=True)(function)
        try:
            get_address(compiled)
        except (NumbaError, UnsupportedBytecodeError, TypeError, AttributeError) as error:
            raise InputError(
                f"The mechanism {self.name!r} in {function.__code__.co_filename} does not compile. "
                "It must take `g` and return None, and can use only `ops`, `math` and NumPy.\n"
                + _format_compiler_error(error)
            ) from error
        return compiled


def _format_compiler_error(error: Exception) -> str:
    """Return the start of numba's message, without its ANSI codes and pipeline details."""
    lines = [
        line
        for line in re.split(r"\n|\x1b\[\d*m", str(error))
        if line.strip() and not line.startswith(("Failed in", "During:"))
    ]
    return "\n".join(lines[:_MAX_COMPILER_MESSAGE_LINES])


def mechanism(
    name: str,
    prior: DistributionsByName | None = None,
    on_arrival: GraphFunction | None = None,
    stage: Stage | None = None,
    *,
    parameters: Sequence[Parameter] = (),
    description: str = "",
    state: Mechanism | None = None,
    attributes: Sequence[str] = (),
    directed: bool = False,
) -> Callable[[GraphFunction], Mechanism]:
    """Make a mechanism of a function `event(g)` that carries out one event through `netsbi.ops`.

    Args:
        name: The mechanism's name in mixtures, and in the name of its weight.
        prior: The distributions of its own parameters, which it reads with `ops.parameter`.
        on_arrival: A function `on_arrival(g)` that sets the new node's traits. It runs once for
            every node, including those of the initial graph.
        stage: The only stage under which a mixture may list it. None allows all.
        parameters: The ranges and descriptions of some or all of the parameters in `prior`.
        description: Its name in sentences, such as "triad closure". It defaults to `name`.
        state: The result of `node_state`, whose values the mechanism reads with `ops.get_state`.
        attributes: The names of the node attributes that it reads with `ops.get_attribute`.
        directed: Whether it needs directions. A mixture that lists it is then directed.

    Returns:
        A decorator for the event function.

    Raises:
        InputError: If `prior` is invalid or disagrees with `parameters`, or `state` is no state.
    """
    if state is not None and not (isinstance(state, Mechanism) and state.stage == "state"):
        raise InputError(f"The state of {name!r} must be decorated with @netsbi.node_state(name).")
    mechanism_prior = Prior(prior or {}, parameters) if prior or parameters else None
    inputs = tuple(map(AttributeInput, [attributes] if isinstance(attributes, str) else attributes))
    return lambda event: Mechanism(
        name,
        event,
        mechanism_prior,
        on_arrival,
        stage,
        description or name,
        state,
        inputs,
        directed,
    )


def node_state(
    name: str, prior: DistributionsByName | None = None, *, parameters: Sequence[Parameter] = ()
) -> Callable[[GraphFunction], Mechanism]:
    """Make a node state of a function `assign(g)` that sets the new node's traits.

    In a mixture, the function runs once per node, however many mechanisms name the state.

    Args:
        name: The state's name in error messages.
        prior: The distributions of its own parameters, which it reads with `ops.parameter`.
        parameters: The ranges and descriptions of some or all of the parameters in `prior`.

    Returns:
        A decorator, whose result is the `state` argument of `mechanism`.

    Raises:
        InputError: If `prior` is invalid or disagrees with `parameters`.
    """
    return mechanism(name, prior, stage="state", parameters=parameters)
