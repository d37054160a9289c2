"""The labels of parameters and the styles of methods, which all figures and tables share."""

from functools import cache

from netsbi.benchmark.report.result_set import ResultSet
from netsbi.plugins import registry
from netsbi.rendering.style import SeriesStyle, get_series_style

# The main families of methods, and the strongest baselines. Each has its own color.
OVERVIEW_METHODS = (
    "motif-flow",
    "graphconv-mdn",
    "sbi-npe",
    "rejection-abc",
    "summaries-mdn",
    "forest-abc",
    "gine-flow",
)
# A method's index here selects its style, so the style is the same in every report.
_STYLED_METHODS = (
    *OVERVIEW_METHODS,
    "selected-abc",
    "gin-localized",
    "gcn-mdn",
    "mdn-abc",
    "gin-mdn",
    "smc-abc",
    "known",
    "prior",
    "graphconv + flow",
    "graph2vec-mlp",
)


def assign_method_styles(results: ResultSet) -> dict[str, SeriesStyle]:
    """Return a labeled style per method. Unlisted methods follow the listed ones, by name."""
    methods = {method for by_method in results.tasks.values() for method in by_method}
    methods.update(network.summary.method for network in results.networks)
    ordered_methods = [*_STYLED_METHODS, *sorted(methods.difference(_STYLED_METHODS))]
    return {
        method: get_series_style(index) | {"label": method}
        for index, method in enumerate(ordered_methods)
    }


def get_parameter_label(model: str, parameter: str) -> str:
    """Return the label that a built-in model declares, or else the name with spaces."""
    return _load_parameter_labels(model).get(parameter, parameter.replace("_", " "))


@cache
def _load_parameter_labels(model: str) -> dict[str, str]:
    """Load only a built-in model: the name is from a stored file, which must not run any code."""
    entry = registry.list_entries("model").get(model)
    if entry is None or not entry.is_built_in:
        return {}
    parameters = registry.resolve_model(entry.name).parameters
    return {parameter.name: parameter.label for parameter in parameters}
