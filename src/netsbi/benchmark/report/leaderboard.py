"""Tables that compare methods on simulated graphs."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from netsbi.benchmark.report.estimates import Estimate, format_estimate
from netsbi.benchmark.report.method_results import MethodResults
from netsbi.benchmark.report.result_set import ResultsByMethod, ResultSet, TaskKey
from netsbi.rendering.numbers import format_number
from netsbi.rendering.tables import Bold, Table

REFERENCE_METHOD = "known"  # The exact posterior, which is excluded from the ranking.
_SCORING_MARKS = {"density": "", "kernel": " †", "marginal kernels": " ‡"}
_OUTSIDE_MARK = " §"
_GPU_MARK = " ¶"
_IGNORED_COLUMNS_MARK = " ‖"
_MARK_DESCRIPTIONS = {
    "†": "Scored by a kernel density of its draws.",
    "‡": "Scored by the product of its marginals.",
    "§": "Trained outside netsbi, which cannot check its budget.",
    "¶": "Trained on a GPU.",
    "‖": "Ignores the model's directions, node attributes or times.",
}
_BOLD_DESCRIPTION = "Bold: better than every other method, by a paired 95% interval."

type Row = dict[str, str]  # Cells by column name.


def rank_methods(by_method: ResultsByMethod) -> list[MethodResults]:
    """Return the results of one task, lowest EPE first."""
    return sorted(by_method.values(), key=lambda results: results.epe.value)


def find_best_method(by_method: ResultsByMethod) -> MethodResults:
    """Return the results with the lowest EPE. `REFERENCE_METHOD` is chosen only if it is alone."""
    return min(
        by_method.values(),
        key=lambda results: (results.method == REFERENCE_METHOD, results.epe.value),
    )


def format_epe_cell(results: MethodResults, by_method: ResultsByMethod) -> str:
    """Format an EPE with its marks, in bold if it is significantly lower than all of its task's."""
    cell = format_estimate(results.epe) + _SCORING_MARKS[results.first_fit.row.scored_by]
    if results.is_scored_outside:
        cell += _OUTSIDE_MARK
    if results.first_fit.row.ignored_columns:
        cell += _IGNORED_COLUMNS_MARK
    other_methods = by_method.keys() - {results.method, REFERENCE_METHOD}
    if results is not find_best_method(by_method) or not other_methods:
        return cell
    lower_bounds = [by_method[method].compute_gap(results).interval[0] for method in other_methods]
    return Bold(cell) if min(lower_bounds) > 0 else cell


def build_run_table(rows: pd.DataFrame) -> str:
    """Format rows of results.csv as the text that `netsbi run` and `netsbi score` print."""
    table_rows = []
    for row in rows.itertuples():
        cells = {
            "model": row.model,
            "method": row.method,
            "simulations": f"{row.simulations:,}",
            "seed": str(row.seed),
            "EPE": "failed",
        }
        if row.status == "ok":
            marks = _SCORING_MARKS[row.scored_by] + _OUTSIDE_MARK * (row.origin == "outside")
            marks += _IGNORED_COLUMNS_MARK * bool(row.ignored_columns)
            cells |= {
                "EPE": format_estimate(Estimate(row.epe, row.epe_se), 3) + marks,
                "validation EPE": _format_optional(row.validation_epe, 3),
                "coverage error": _format_optional(row.coverage_error, 3),
                "simulate (s)": _format_optional(row.simulate_seconds, 1),
                "fit (s)": _format_optional(row.fit_seconds, 1),
                "infer (ms)": _format_optional(row.infer_seconds, 1, scale=1000),
            }
        table_rows.append(cells)
    return _build_table("", table_rows).to_text()


def build_leaderboards(results: ResultSet) -> dict[tuple[int, int], Table]:
    """Return a table with one row per method and one column per model.

    There is one for each node count and budget that has several models, if some method has results
    for all of them. The key is (nodes, simulations), and the largest budget comes first.
    """
    tasks_by_size: dict[tuple[int, int], dict[str, ResultsByMethod]] = defaultdict(dict)
    for task, by_method in results.tasks.items():
        tasks_by_size[task.nodes, task.simulations][task.model] = by_method
    sizes = sorted(tasks_by_size, key=lambda size: size[::-1], reverse=True)
    return {
        size: _build_leaderboard(*size, tasks_by_size[size])
        for size in sizes
        if len(tasks_by_size[size]) > 1
        and set.intersection(*map(set, tasks_by_size[size].values()))
    }


def _build_leaderboard(nodes: int, simulations: int, by_model: dict[str, ResultsByMethod]) -> Table:
    methods = dict.fromkeys(
        results.method for by_method in by_model.values() for results in rank_methods(by_method)
    )
    rows = []
    for method in methods:
        row = {"method": method}
        all_results = []
        for model, by_method in by_model.items():
            # A user's model could be named like another column, so its key is distinct.
            row[f"{model} "] = ""
            if method in by_method:
                row[f"{model} "] = format_epe_cell(by_method[method], by_method)
                all_results.append(by_method[method])
        coverage_errors = [results.compute_mean("coverage_error") for results in all_results]
        row["coverage error"] = format_number(float(np.mean(coverage_errors)), 3)
        row["fit (s)"] = _format_fit_time(all_results)
        infer_seconds = [results.compute_mean("infer_seconds") for results in all_results]
        row["infer (ms)"] = _format_optional(float(np.mean(infer_seconds)), 0, scale=1000)
        rows.append(row)
    title = f"EPE ± SE at {nodes:,} nodes and {simulations:,} simulations"
    return _build_table(title, rows, "Coverage error and times are means over the row's models.")


def build_task_table(task: TaskKey, by_method: ResultsByMethod) -> Table:
    """Return a table of all measures of one task, with one row per method."""
    best = find_best_method(by_method)
    rows = []
    for results in rank_methods(by_method):
        epes = results.get_values("epe")
        gap = " to ".join(format_number(bound, 3) for bound in results.compute_gap(best).interval)
        rows.append(
            {
                "method": results.method,
                "EPE": format_epe_cell(results, by_method),
                "gap to the best (95%)": "" if results is best else gap,
                "SD (seeds)": f"{epes.std(ddof=1):.2f} ({len(epes)})" if len(epes) > 1 else "",
                "validation EPE": _format_optional(results.compute_mean("validation_epe"), 2),
                "coverage error": _format_optional(results.compute_mean("coverage_error"), 3),
                "joint error": _format_optional(results.compute_mean("joint_coverage_error"), 3),
                "simulate (s)": _format_optional(results.compute_mean("simulate_seconds"), 1),
                "fit (s)": _format_fit_time([results]),
                "infer (ms)": _format_optional(
                    results.compute_mean("infer_seconds"), 1, scale=1000
                ),
                "MiB": _format_optional(results.compute_mean("peak_mib"), 0),
                "test pairs": _format_optional(results.compute_mean("test"), 0),
            }
        )
    return _build_table(str(task), rows, _describe_hardware(by_method))


def _describe_hardware(by_method: ResultsByMethod) -> str:
    """List the methods, with their epoch limits, under the hardware that each ran on."""
    methods_by_hardware = defaultdict(list)
    for method, results in by_method.items():
        if results.is_scored_outside:
            continue
        row = results.first_fit.row
        training = results.details.get("training")
        description = f"{method} (at most {training['epochs']} epochs)" if training else method
        methods_by_hardware[f"{row.hardware}, {row.threads} thread(s)"].append(description)
    return " ".join(
        f"{hardware}: {', '.join(methods)}." for hardware, methods in methods_by_hardware.items()
    )


def _format_fit_time(all_results: Sequence[MethodResults]) -> str:
    seconds = np.mean([results.compute_mean("fit_seconds") for results in all_results])
    cell = _format_optional(float(seconds), 1)
    return cell + _GPU_MARK if cell and any(results.uses_gpu for results in all_results) else cell


def _format_optional(value: float | None, digits: int, scale: float = 1) -> str:
    """Format `scale * value`, or return an empty cell for None or NaN."""
    return "" if value is None or math.isnan(value) else format_number(scale * value, digits)


def _build_table(title: str, rows: Sequence[Row], note: str = "") -> Table:
    """Omit the columns that are empty in every row, and explain the marks that the cells use."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    columns = [column for column in columns if any(row.get(column) for row in rows)]
    cells = [cell for row in rows for cell in row.values()]
    notes = list(_describe_marks(cells))
    body = [[row.get(column, "") for column in columns] for row in rows]
    header = [column.strip() for column in columns]
    return Table(title, header, body, " ".join([*notes, note]).strip())


def _describe_marks(cells: Sequence[str]) -> Iterator[str]:
    for mark, description in _MARK_DESCRIPTIONS.items():
        if any(mark in cell for cell in cells):
            yield f"{mark} {description}"
    if any(isinstance(cell, Bold) for cell in cells):
        yield _BOLD_DESCRIPTION
