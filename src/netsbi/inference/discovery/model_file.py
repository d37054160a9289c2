"""model.toml: a part of the library as a mixture file for `infer`."""

import json
from collections.abc import Mapping

from netsbi.inference.discovery.library_problem import LibraryProblem
from netsbi.inference.discovery.reduction import Reduction
from netsbi.simulators.engine.mixture import compose
from netsbi.simulators.engine.mixture_options import LinkDistribution
from netsbi.simulators.library.prior import MODIFIERS
from netsbi.simulators.library.rates import POISSON_SHAPE
from netsbi.simulators.mechanisms.attachment import random_attachment
from netsbi.simulators.observation.steps import MISSED_EDGES

_HEADERS = {
    True: "# The smallest mixture that `netsbi discover` found to reproduce the network.",
    False: "# The most probable mechanisms. `netsbi discover` found no small mixture that fits.",
}
_RATE_RANGE = (1 / 30, 4)  # Of a rate's prior, relative to the network's edges per node.
_NEGLIGIBLE_RATE = "uniform(0, 0.001)"


def format_model_file(
    task: LibraryProblem, reduction: Reduction, references: Mapping[str, str]
) -> str:
    """Return the TOML text. `references` gives `FILE.py:NAME` for the user's mechanisms."""
    library_mixture = task.library.mixture
    stages = {
        stage: [item for item in mechanisms if item.name in reduction.mechanism_names]
        for stage, mechanisms in library_mixture.stages.items()
    }
    modifiers = set(reduction.modifier_names)
    if not stages["growth"]:  # The other modifiers act only on growth events.
        modifiers &= {"founder_level", MISSED_EDGES}
    links: LinkDistribution = "overdispersed" if "dispersion_level" in modifiers else "poisson"
    options = {
        "links": "flexible" if "regularity_level" in modifiers else links,
        "late": "late_level" in modifiers,
        "founders": "founder_level" in modifiers,
    }
    mixture = compose(
        "discovered",
        growth=stages["growth"] or [random_attachment],
        evolution=stages["evolution"],
        each_node=stages["each_node"],
        optional=stages["optional"],
        dissolution=library_mixture.stages["dissolution"],
        options=library_mixture.options.model_copy(update=options),
    )
    keys = {
        key: [references.get(name, name) for name in value] if isinstance(value, list) else value
        for key, value in mixture.to_keys().items()
        if value and (key, value) not in [("draw", "edge"), ("links", "poisson")]
    }
    keys = {"name": mixture.name, **keys}
    priors = _choose_priors(task)
    if not stages["growth"]:  # A mixture must name a growth mechanism.
        priors["growth_rate"] = _NEGLIGIBLE_RATE
    priors = {name: text for name, text in priors.items() if name in mixture.prior.names}
    lines = [_HEADERS[reduction.fits], *_format_keys(keys), "", "[priors]", *_format_keys(priors)]
    if MISSED_EDGES in modifiers:
        missed_prior = f"uniform(0, {MODIFIERS[MISSED_EDGES].saturation})"
        lines += ["", "[observe]", *_format_keys({MISSED_EDGES: missed_prior})]
    return "\n".join(lines) + "\n"


def _choose_priors(task: LibraryProblem) -> dict[str, str]:
    """Return wide priors on the network's scale, for the parameters that the library derives."""
    node_count = task.observed.node_counts.item()
    low, high = (float(f"{task.edges_per_node * factor:.2g}") for factor in _RATE_RANGE)
    derived_names = set(task.library.mixture.prior.names).difference(task.library.prior.names)
    rate_names = sorted(name for name in derived_names if name.endswith("_rate"))
    return {
        **dict.fromkeys([*rate_names, "housemates"], f"loguniform({low:g}, {high:g})"),
        "min_links": f"loguniform(0, {high:g}, 1)",
        "growth_shape": f"loguniform(0.3, {POISSON_SHAPE:g})",
        "community_count": f"loguniform(2, {max(node_count // 3, 4)})",
    }


def _format_keys(values: Mapping[str, object]) -> list[str]:
    """Return TOML lines. For strings, Booleans, integers and lists, JSON is valid TOML."""
    return [
        f"{key if key.isascii() and key.isidentifier() else _format_value(key)} = "
        f"{_format_value(value)}"
        for key, value in values.items()
    ]


def _format_value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
