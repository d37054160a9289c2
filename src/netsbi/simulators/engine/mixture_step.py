"""The compiled step of every mixture, and the dispatch table that tells it which one to run.

After the common prefix, the table has one header per stage, then one entry per mechanism.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from netsbi._utils.jit import jit_inline
from netsbi.simulators.engine import rng
from netsbi.simulators.engine.dispatch import (
    ARRIVAL_HOOK_INDEX,
    ATTRIBUTE_COUNT,
    ENTRY_SIZE,
    EVENT_ADDRESS,
    FIRST_ATTRIBUTE,
    FIRST_PARAMETER,
    FIRST_STATE_TRAIT,
    FIRST_TRAIT,
    FOUNDER_COLUMN_INDEX,
    ON_ARRIVAL_ADDRESS,
    ORIGIN,
    PARAMETER_COUNT,
    PREFIX_SIZE,
    STEP_INDEX,
    TRAITS_PER_NODE,
    call_address,
    get_address,
    jit_graph_function,
)
from netsbi.simulators.engine.graph_mutation import set_actor
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import Mechanism, Stage
from netsbi.simulators.engine.mixture_options import (
    FOUNDER_FRACTION,
    GROWTH_SHAPE,
    LATE_FRACTION,
    MIN_LINKS,
    MixtureOptions,
)

# The fields that describe the growth events. A column is an index into `g.parameters`. Column 0 is
# `growth_rate`, so 0 also marks a parameter that the mixture does not have.
_SHAPE_COLUMN = PREFIX_SIZE
_LATE_COLUMN = PREFIX_SIZE + 1
_MIN_LINKS_COLUMN = PREFIX_SIZE + 2
_MIN_LINKS_RULE = PREFIX_SIZE + 3
_DRAWS_PER_NODE = PREFIX_SIZE + 4  # If set, all of a node's growth events use one mechanism.
_COUNTS_EDGES = PREFIX_SIZE + 5  # If set, `g.traits` starts with one edge allowance per origin.
_HEADERS_OFFSET = PREFIX_SIZE + 6

# The values of `_MIN_LINKS_RULE` other than 0.
_ONE_LINK = 1
_LINKS_FROM_COLUMN = 2

# The fields of a stage's header.
_FIRST_ENTRY = 0
_MECHANISM_COUNT = 1
_RATE_COLUMN = 2
_FIRST_WEIGHT_COLUMN = 3  # In the optional stage, the weights are probabilities or rates.
_HEADER_SIZE = 4

# Arrival hooks run in this order, so a node state can read the household.
STAGES: tuple[Stage, ...] = ("each_node", "state", "dissolution", "optional", "growth", "evolution")
STAGES_WITHOUT_ORIGIN: tuple[Stage, ...] = ("state", "dissolution")  # They add no edges.
_HEADERS = {stage: _HEADERS_OFFSET + index * _HEADER_SIZE for index, stage in enumerate(STAGES)}
_EACH_NODE_HEADER = _HEADERS["each_node"]
_DISSOLUTION_HEADER = _HEADERS["dissolution"]
_OPTIONAL_HEADER = _HEADERS["optional"]
_GROWTH_HEADER = _HEADERS["growth"]
_EVOLUTION_HEADER = _HEADERS["evolution"]
_ENTRIES_OFFSET = _HEADERS_OFFSET + len(STAGES) * _HEADER_SIZE


def get_weight_name(stage: Stage, mechanism: Mechanism, options: MixtureOptions) -> str:
    """Return the name of the parameter that says how often `mechanism` runs in `stage`."""
    if stage != "optional":
        return f"{stage}_{mechanism.name}"
    return f"{mechanism.name}_{'rate' if options.unit == 'edge' else 'probability'}"


@jit_inline
def _run_mechanism(g: GraphState, header: int, index: int) -> None:
    entry = g.dispatch_table[header + _FIRST_ENTRY] + index * ENTRY_SIZE
    g.mechanism_offset = entry
    g.origin = g.dispatch_table[entry + ORIGIN]
    call_address(g.dispatch_table[entry + EVENT_ADDRESS], g)


@jit_inline
def _run_within_allowance(
    g: GraphState, header: int, index: int, increment: float, max_allowance: float
) -> None:
    """Raise a mechanism's edge allowance, run it if that is positive, and charge its edges."""
    entry = g.dispatch_table[header + _FIRST_ENTRY] + index * ENTRY_SIZE
    origin = g.dispatch_table[entry + ORIGIN]
    g.traits[origin] = min(g.traits[origin] + increment, max_allowance)
    if g.traits[origin] > 0:
        g.traits[origin] += g.edge_count
        _run_mechanism(g, header, index)
        g.traits[origin] -= g.edge_count


@jit_inline
def _run_event(g: GraphState, header: int, index: int) -> None:
    if g.dispatch_table[_COUNTS_EDGES]:
        _run_within_allowance(g, header, index, 1.0, 1.0)  # A failed event is not made up for.
    else:
        _run_mechanism(g, header, index)


@jit_inline
def _sample_mechanism(g: GraphState, header: int) -> int:
    """Sample the index of one of the stage's mechanisms by their weights."""
    mechanism_count = g.dispatch_table[header + _MECHANISM_COUNT]
    if mechanism_count == 1:
        return 0
    first_column = g.dispatch_table[header + _FIRST_WEIGHT_COLUMN]
    remainder = rng.sample_uniform(g)
    index = 0
    for column in range(first_column, first_column + mechanism_count - 1):
        remainder -= g.parameters[column]
        index += remainder >= 0
    rng.record_events(g, first_column + index, 1, 1)
    return index


@jit_inline
def _sample_event_count(g: GraphState, header: int, min_count: float, exposure: float) -> int:
    """Sample a Poisson count whose mean is `exposure` times the stage's rate above `min_count`."""
    rate_column = g.dispatch_table[header + _RATE_COLUMN]
    event_count = rng.sample_poisson(g, exposure * (g.parameters[rate_column] - min_count))
    rng.record_events(g, rate_column, event_count, exposure)
    return event_count


@jit_inline
def _get_min_links(g: GraphState) -> float:
    rule = g.dispatch_table[_MIN_LINKS_RULE]
    if rule == _LINKS_FROM_COLUMN:
        growth_rate = g.parameters[g.dispatch_table[_GROWTH_HEADER + _RATE_COLUMN]]
        return min(g.parameters[g.dispatch_table[_MIN_LINKS_COLUMN]], growth_rate)
    return 1.0 if rule == _ONE_LINK else 0.0


@jit_inline
def _run_growth_events(g: GraphState, min_links: float, exposure: float) -> None:
    if g.dispatch_table[_SHAPE_COLUMN]:
        shape = g.parameters[g.dispatch_table[_SHAPE_COLUMN]]
        exposure *= rng.sample_gamma(g, shape) / shape
    event_count = _sample_event_count(g, _GROWTH_HEADER, min_links, exposure)
    if min_links:
        event_count += int(min_links + rng.sample_uniform(g))  # Rounds at random, without bias.
    index = 0
    for event in range(event_count):
        if event == 0 or not g.dispatch_table[_DRAWS_PER_NODE]:
            index = _sample_mechanism(g, _GROWTH_HEADER)
        _run_event(g, _GROWTH_HEADER, index)


@jit_graph_function
def run_mixture_step(g: GraphState) -> None:
    for index in range(g.dispatch_table[_DISSOLUTION_HEADER + _MECHANISM_COUNT]):
        _run_mechanism(g, _DISSOLUTION_HEADER, index)
    for index in range(g.dispatch_table[_EACH_NODE_HEADER + _MECHANISM_COUNT]):
        _run_mechanism(g, _EACH_NODE_HEADER, index)
    for index in range(g.dispatch_table[_OPTIONAL_HEADER + _MECHANISM_COUNT]):
        column = g.dispatch_table[_OPTIONAL_HEADER + _FIRST_WEIGHT_COLUMN] + index
        if g.dispatch_table[_COUNTS_EDGES]:
            _run_within_allowance(g, _OPTIONAL_HEADER, index, g.parameters[column], np.inf)
        elif rng.sample_uniform(g) < g.parameters[column]:
            _run_mechanism(g, _OPTIONAL_HEADER, index)
    late_column = g.dispatch_table[_LATE_COLUMN]
    late_fraction = g.parameters[late_column] if late_column else 0.0
    min_links = _get_min_links(g)
    _run_growth_events(g, min_links, 1 - late_fraction)
    if g.dispatch_table[_EVOLUTION_HEADER + _MECHANISM_COUNT]:
        for _ in range(_sample_event_count(g, _EVOLUTION_HEADER, 0.0, 1.0)):
            _run_event(g, _EVOLUTION_HEADER, _sample_mechanism(g, _EVOLUTION_HEADER))
    if late_fraction:
        for _ in range(_sample_event_count(g, _GROWTH_HEADER, min_links, late_fraction)):
            set_actor(g, rng.sample_integer(g, g.node_count))
            _run_event(g, _GROWTH_HEADER, _sample_mechanism(g, _GROWTH_HEADER))


@jit_graph_function
def _run_arrival_hooks(g: GraphState) -> None:
    table_size = (
        g.dispatch_table[_EVOLUTION_HEADER + _FIRST_ENTRY]
        + g.dispatch_table[_EVOLUTION_HEADER + _MECHANISM_COUNT] * ENTRY_SIZE
    )
    for entry in range(_ENTRIES_OFFSET, table_size, ENTRY_SIZE):
        if g.dispatch_table[entry + ON_ARRIVAL_ADDRESS]:
            g.mechanism_offset = entry
            call_address(g.dispatch_table[entry + ON_ARRIVAL_ADDRESS], g)


def _write_options(table: np.ndarray, options: MixtureOptions, columns: Mapping[str, int]) -> None:
    fields = {
        GROWTH_SHAPE: _SHAPE_COLUMN,
        MIN_LINKS: _MIN_LINKS_COLUMN,
        LATE_FRACTION: _LATE_COLUMN,
        FOUNDER_FRACTION: FOUNDER_COLUMN_INDEX,
    }
    for parameter in options.get_default_distributions():
        table[fields[parameter]] = columns[parameter.name]
    if not options.has_poisson_links:
        # With fixed links, the column of the minimum stays that of `growth_rate`.
        is_one_link = options.links == "at_least_one"
        table[_MIN_LINKS_RULE] = _ONE_LINK if is_one_link else _LINKS_FROM_COLUMN
    table[_DRAWS_PER_NODE] = options.draw == "node"
    table[_COUNTS_EDGES] = options.unit == "edge"


def build_dispatch_table(
    stages: Mapping[Stage, Sequence[Mechanism]],
    parameter_names: Sequence[str],
    options: MixtureOptions,
    max_node_count: int,
) -> tuple[np.ndarray, int]:
    """Compile a mixture's mechanisms, and return its dispatch table and the size of `g.traits`."""
    columns = {name: index for index, name in enumerate(parameter_names)}
    table = np.zeros(_ENTRIES_OFFSET + ENTRY_SIZE * sum(map(len, stages.values())), np.int64)
    _write_options(table, options, columns)
    entries: list[Mechanism] = []
    trait_count = 1 + sum(map(len, stages.values()))  # The edge allowances come first.
    origin = 0
    attribute_count = 0
    for stage, header in _HEADERS.items():
        mechanisms = stages[stage]
        table[header + _FIRST_ENTRY] = _ENTRIES_OFFSET + ENTRY_SIZE * len(entries)
        table[header + _MECHANISM_COUNT] = len(mechanisms)
        table[header + _RATE_COLUMN] = columns.get(f"{stage}_rate", 0)
        if mechanisms:
            first_weight = get_weight_name(stage, mechanisms[0], options)
            table[header + _FIRST_WEIGHT_COLUMN] = columns.get(first_weight, 0)
        for mechanism in mechanisms:
            entry = table[_ENTRIES_OFFSET + ENTRY_SIZE * len(entries) :]
            entries.append(mechanism)
            compiled = mechanism.compile()
            if stage not in STAGES_WITHOUT_ORIGIN:
                origin += 1
                entry[ORIGIN] = origin
            entry[FIRST_ATTRIBUTE] = attribute_count
            entry[ATTRIBUTE_COUNT] = len(mechanism.attributes)
            attribute_count += len(mechanism.attributes)
            entry[EVENT_ADDRESS] = get_address(compiled.event)
            if mechanism.prior:
                entry[FIRST_PARAMETER] = columns[mechanism.prior.names[0]]
                entry[PARAMETER_COUNT] = len(mechanism.prior.names)
            hook = compiled.event if stage == "state" else compiled.on_arrival
            entry[FIRST_TRAIT] = trait_count if hook else -1
            if hook:
                entry[ON_ARRIVAL_ADDRESS] = get_address(hook)
                trait_count += max_node_count * TRAITS_PER_NODE
    entry_rows = table[_ENTRIES_OFFSET:].reshape(-1, ENTRY_SIZE)
    for entry, mechanism in zip(entry_rows, entries, strict=True):
        state = mechanism.state
        entry[FIRST_STATE_TRAIT] = entry_rows[entries.index(state), FIRST_TRAIT] if state else -1
    table[STEP_INDEX] = get_address(run_mixture_step)
    if entry_rows[:, ON_ARRIVAL_ADDRESS].any():
        table[ARRIVAL_HOOK_INDEX] = get_address(_run_arrival_hooks)
    return table, trait_count
