"""The documentation's examples run, its links resolve, and its API reference is complete."""

import inspect
import logging
import re
import shlex
from pathlib import Path

import pytest
import typer
from helpers import REPOSITORY_ROOT

import netsbi
from netsbi.cli import app
from netsbi.inference import config, model_check

PAGES = sorted(
    [
        REPOSITORY_ROOT / "README.md",
        *REPOSITORY_ROOT.glob("docs/*.md"),
        *REPOSITORY_ROOT.glob("[dr]*s/README.md"),
    ]
)
# The commands of the other pages run benchmarks, or read the user's files, so they are only parsed.
EXECUTABLE_PAGES = [
    "discover.md",
    "api.md",
    "mixtures.md",
    "models.md",
    "plugins.md",
    "your-network.md",
]
# A block that follows a line with only `NAME` is the content of that file.
CODE_BLOCK = re.compile(r"^(?:`(\S+)`\n)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
REDUCED_SIMULATION_COUNT = 500  # The minimum that `infer` accepts.

parametrize_pages = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY_ROOT))
)


def read_page(name):
    return (REPOSITORY_ROOT / "docs" / name).read_text(encoding="utf-8")


def split_commands(script):
    """Return the arguments of each `netsbi` command in a shell script."""
    lines = [shlex.split(line, comments=True) for line in script.replace("\\\n", "").splitlines()]
    return [words[1:] for words in lines if words and Path(words[0]).name == "netsbi"]


def get_anchors(page):
    text = CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture
def reduced_budgets(monkeypatch):
    """Make `infer`, `compare` and `fit` use few simulations, rounds and predictive graphs."""
    monkeypatch.setattr(config, "DEFAULT_SEARCH_ROUNDS", 1)
    monkeypatch.setattr(config, "MAX_SEARCH_ROUNDS", 1)
    monkeypatch.setattr(model_check, "_MAX_GRAPH_COUNT", 400)

    def reduce_budget(function):
        def call_with_reduced_budget(*args, **kwargs):
            arguments = inspect.signature(function).bind(*args, **kwargs)
            arguments.arguments["simulations"] = REDUCED_SIMULATION_COUNT
            return function(*arguments.args, **arguments.kwargs)

        return call_with_reduced_budget

    for name in ("infer", "compare", "fit"):
        monkeypatch.setitem(vars(netsbi), name, reduce_budget(getattr(netsbi, name)))
    yield
    logging.getLogger("netsbi").setLevel(logging.INFO)  # An example changes it.


@pytest.mark.usefixtures("reduced_budgets")
@pytest.mark.parametrize("name", EXECUTABLE_PAGES)
def test_examples_run_in_order(run_cli, name):
    blocks = CODE_BLOCK.findall(read_page(name))
    for file_name, _, content in blocks:
        if file_name:
            Path(file_name).write_text(content, encoding="utf-8")
    namespace = {"__name__": "__main__"}
    example_count = 0
    for file_name, language, content in blocks:
        if language == "python" and not file_name:
            exec(compile(content, f"<{name}>", "exec"), namespace)
            example_count += 1
        for arguments in split_commands(content) if language == "sh" else []:
            result = run_cli(*arguments)
            assert result.returncode == 0, (arguments, result.stdout, result.stderr)
            example_count += 1
    assert example_count


@parametrize_pages
def test_commands_have_valid_options(page):
    commands = typer.main.get_command(app).commands
    for _, language, content in CODE_BLOCK.findall(page.read_text(encoding="utf-8")):
        for name, *arguments in split_commands(content) if language == "sh" else []:
            commands[name].make_context(name, arguments)  # Raises on an unknown or missing option.


@parametrize_pages
def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in get_anchors(target), f"{path}#{anchor}"


def test_the_api_reference_matches_the_public_names_and_their_parameters():
    first_cells = re.findall(r"^\| (`[A-Za-z_]*[a-z].*?) \|", read_page("api.md"), re.MULTILINE)
    documented = dict(re.findall(r"`(\w+)\(?(.*?)\)?`", " ".join(first_cells)))
    assert sorted(documented) == netsbi.__all__
    for name, parameter_text in documented.items():
        if parameter_text:
            actual_names = list(inspect.signature(getattr(netsbi, name)).parameters)
            documented_names = re.findall(r"\w+", parameter_text)
            assert documented_names == actual_names[: len(documented_names)], name
