import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import STORED_DIRECTORY

import netsbi
from netsbi import InputError

STORED_INFERENCE = STORED_DIRECTORY / "results" / "infer"


def create_result(mean, sd=0.3, **summary_changes):
    """Return a stored result, with a normal posterior for each parameter."""
    result = netsbi.load_result(STORED_INFERENCE)
    values = np.random.default_rng(0).normal(mean, sd, (4000, result.draws.shape[1]))
    return replace(
        result,
        content=result.content.model_copy(update={"fits": True} | summary_changes),
        stored_draws=pd.DataFrame(values, columns=result.draws.columns),
    )


def test_the_interval_is_that_of_a_difference_of_independent_posteriors():
    # Both results have the same random numbers, as two runs with one seed can.
    result = netsbi.contrast(create_result(1), create_result(3))
    half_width = 1.96 * 0.3 * np.sqrt(2)
    expected = [[2, 2 - half_width, 2 + half_width]] * len(result.differences)
    np.testing.assert_allclose(
        result.differences[["difference", "low", "high"]], expected, atol=0.1
    )
    assert len(result.clear_differences) == len(result.differences)
    assert "unseen_nodes" not in result.differences["quantity"].tolist()


def test_groups_from_a_spreadsheets_file_give_means_and_population_intervals(run_cli):
    means = {"a1": 1, "a2": 3, "a3": 2, "b1": 2, "b2": 4, "b3": 3}
    for name, mean in means.items():
        create_result(mean, sd=0.01).save(name)
    rows = ["result;group", *(f"{name}; <{name[0]}>" for name in means)]
    Path("groups.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    process = run_cli("contrast", *means, "--groups", "groups.csv", "--out", "out")
    assert "<b> − <a>" in process.stdout
    assert "&lt;b&gt; − &lt;a&gt;" in Path("out/report.html").read_text(encoding="utf-8")
    row = pd.read_csv("out/differences.csv").iloc[0]
    assert 0.95 < row["low"] < row["high"] < 1.05
    assert row["population_low"] < 0 < row["population_high"]


def test_a_misfit_comes_first():
    assert repr(netsbi.contrast([create_result(1), create_result(2, fits=False)])).startswith("MIS")


@pytest.mark.parametrize(
    ("results", "options", "message"),
    [
        (["a"], {}, "two or more results"),
        (["a", "other"], {}, "parameters are not comparable"),
        (["a", STORED_DIRECTORY / "results" / "compare"], {}, "is a Comparison"),
        (["a", "b"], {"groups": {"a": "x"}}, "do not name the result 'b'"),
        (["a", "b"], {"groups": {"a": "x", "b": "x"}}, "All results are in the group 'x'"),
        (["a", "b"], {"groups": "missing.csv"}, "missing.csv"),
        (["a", "b"], {"out": "a"}, "holds another result"),
    ],
)
def test_invalid_input_names_its_cause(results, options, message):
    for name in "ab":
        shutil.copytree(STORED_INFERENCE, name)
    create_result(1, model="other").save("other")
    with pytest.raises(InputError, match=message):
        netsbi.contrast(*results, **options)
