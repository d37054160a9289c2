"""`netsbi contrast`: how the posteriors of several networks differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from netsbi.errors import InputError
from netsbi.inference.contrast.differences import compute_differences, compute_group_draws
from netsbi.inference.contrast.groups import assign_groups, read_groups
from netsbi.inference.contrast.result import (
    CONTRAST_FILES,
    DIFFERENCES_FILE,
    Contrast,
    ContrastSummary,
)
from netsbi.inference.discovery.collection import DiscoveryCollection, create_unique_names
from netsbi.inference.discovery.result import Discovery
from netsbi.inference.loading import load_result
from netsbi.inference.result import Inference
from netsbi.inference.result_base import SUMMARY_FILE, reserve_output
from netsbi.simulators.observation.steps import UNSEEN_NODES

type ResultLike = Inference | DiscoveryCollection | Path | str

_DRAW_COUNT = 4000
# Of the library's parameters, these have a meaning whichever mechanisms are on.
_DISCOVERY_PARAMETERS = ("housemates", "late_fraction", "founder_fraction", "missed_edges")


class _NamedResult(NamedTuple):
    result: Inference
    aliases: list[str]  # The first is its name.


def contrast(
    *results: ResultLike | Sequence[ResultLike],
    groups: Mapping[str, str] | Path | str | None = None,
    out: Path | str | None = None,
) -> Contrast:
    """Compare the posteriors of several networks under one model.

    Results of `infer` are compared on their parameters, and those of `discover` on the
    mechanisms' edge shares too.

    Args:
        *results: Results of `infer` or `discover`, their directories, or one list of either. A
            result is named after its directory, or else after its network.
        groups: Each result's group by its name, or a CSV file with those two columns. The groups'
            means are then compared.
        out: A directory to save the result in.

    Returns:
        The differences, with their intervals.

    Raises:
        InputError: There are fewer than two results, their models differ, `groups` does not cover
            them, or `out` cannot be written without losing a file.
    """
    named_results = [named for result in results for named in _iterate_results(result)]
    if len(named_results) < 2:
        raise InputError(f"contrast needs two or more results, not {len(named_results)}.")
    names = create_unique_names(named.aliases[0] for named in named_results)
    inferences = {name: named.result for name, named in zip(names, named_results, strict=True)}
    members = {name: [name] for name in names}
    if groups is not None:
        aliases = {
            name: [*named.aliases[1:], name]
            for name, named in zip(names, named_results, strict=True)
        }
        group_by_name = groups if isinstance(groups, Mapping) else read_groups(Path(groups))
        members = assign_groups(aliases, group_by_name)
    rng = np.random.default_rng(0)
    draws = _sample_common_quantities(inferences, rng)
    differences = compute_differences(draws, members, rng)
    misfits = [name for name, inference in inferences.items() if not inference.fits]
    summary = ContrastSummary(
        fits=not misfits,
        converged=all(inference.converged is not False for inference in inferences.values()),
        verdict="",
        model=named_results[0].result.model,
        groups=members,
        misfits=misfits,
    )
    result = Contrast(
        content=summary, differences=differences, draws=compute_group_draws(draws, members)
    )
    result = replace(result, content=summary.model_copy(update={"verdict": _describe(result)}))
    if out:
        _require_separate_output(Path(out).expanduser())
        with reserve_output(out, CONTRAST_FILES):
            result.save(out)
    return result


def _iterate_results(source: object, path: Path | None = None) -> Iterator[_NamedResult]:
    match source:
        case str() | PathLike():
            yield from _iterate_results(load_result(Path(source)), Path(source).expanduser())
        case list() | tuple():
            for item in source:
                yield from _iterate_results(item)
        case DiscoveryCollection():
            for name, discovery in source.discoveries.items():
                yield _NamedResult(discovery, [name, str(discovery.content.network["name"])])
        case Inference():
            network_name = str(source.content.network["name"])
            path_names = [path.resolve().name, str(path), f"{path}/"] if path else []
            yield _NamedResult(source, [*path_names, network_name])
        case _:
            raise InputError(
                f"contrast takes results of `infer` and `discover`, but {path or 'an argument'} "
                f"is a {type(source).__name__}."
            )


def _sample_common_quantities(
    inferences: Mapping[str, Inference], rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    """Return independent draws, for each result, of the quantities that all of them have."""
    first_name, first = next(iter(inferences.items()))
    draws = {}
    for name, inference in inferences.items():
        table = inference.draws.drop(columns=UNSEEN_NODES, errors="ignore")
        is_same_model = inference.model == first.model and type(inference) is type(first)
        if not isinstance(inference, Discovery):
            is_same_model &= {*table} == {*first.draws} - {UNSEEN_NODES}
        if not is_same_model:
            raise InputError(
                f"{first_name} has the model {first.model}, and {name} has another, "
                f"{inference.model}, so their parameters are not comparable. Use one for both."
            )
        table = table.sample(_DRAW_COUNT, replace=True, random_state=rng, ignore_index=True)
        if isinstance(inference, Discovery):
            shares = inference.sample_edge_shares(_DRAW_COUNT, seed=int(rng.integers(2**32)))
            table = shares.add_suffix("_share").join(table.filter(_DISCOVERY_PARAMETERS))
        draws[name] = table
    common = [name for name in draws[first_name] if all(name in table for table in draws.values())]
    return {name: table[common] for name, table in draws.items()}


def _describe(result: Contrast) -> str:
    sentence = (
        f"{len(result.clear_differences)} of {len(result.differences)} differences have a 95% "
        "interval that excludes 0."
    )
    if not result.content.misfits:
        return sentence
    return (
        f"MISFIT: the model {result.content.model} was not found to reproduce "
        f"{', '.join(result.content.misfits)}, so the differences are no evidence of how the "
        f"networks grew. {sentence}"
    )


def _require_separate_output(directory: Path) -> None:
    """Raise `InputError` if saving to `directory` would replace the summary of another result."""
    if (directory / SUMMARY_FILE).exists() and not (directory / DIFFERENCES_FILE).exists():
        raise InputError(f"{directory} holds another result. Choose a separate output directory.")
