"""Reading what a plugin's file defines from its syntax tree, without executing it."""

import ast
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

type PluginKind = Literal["model", "method", "mechanism"]

_KIND_BY_FACTORY_NAME: dict[str, PluginKind] = {
    "model": "model",
    "build_library": "model",
    "compiled_model": "model",
    "compose": "model",
    "mixture": "model",
    "variant": "model",
    "mechanism": "mechanism",
}


class PluginDefinition(NamedTuple):
    """A top-level statement that defines the plugin `name` as the variable `attribute`."""

    kind: PluginKind
    name: str
    attribute: str
    summary: str


def read_plugin_definitions(path: Path) -> Iterator[PluginDefinition]:
    """Yield the plugins of a Python or TOML file.

    A method is a class with `name = "..."`. A model or mechanism is a function decorated with, or
    a variable assigned from, a call of one of netsbi's factories with a literal name. A TOML file
    is one model, named after the file.

    Raises:
        SyntaxError, ValueError: The file is not valid Python.
    """
    if path.suffix == ".toml":
        first_line = path.read_text("utf-8-sig", errors="replace").partition("\n")[0]
        summary = first_line[1:].strip() if first_line.startswith("#") else ""
        yield PluginDefinition("model", path.stem, "", summary)
        return
    statements = _parse_statements(path)
    for statement, next_statement in zip_longest(statements, statements[1:]):
        match statement:
            case ast.ClassDef(name=attribute, body=body):
                if name := _find_string_constant(body, "name"):
                    summary = _get_first_line(ast.get_docstring(statement))
                    yield PluginDefinition("method", name, attribute, summary)
            case ast.FunctionDef(name=attribute, decorator_list=[decorator, *_]):
                yield from _match_factory_call(decorator, attribute, ast.get_docstring(statement))
            case (
                ast.Assign(targets=[ast.Name(id=attribute)], value=ast.Call() as call)
                | ast.AnnAssign(target=ast.Name(id=attribute), value=ast.Call() as call)
            ):
                yield from _match_factory_call(call, attribute, _get_string(next_statement))


def read_definition_names(path: Path) -> list[str]:
    """Return the names of a Python file's top-level classes, functions and plugins."""
    names = [
        statement.name
        for statement in _parse_statements(path)
        if isinstance(statement, ast.ClassDef | ast.FunctionDef)
    ]
    names += [definition.attribute for definition in read_plugin_definitions(path)]
    return list(dict.fromkeys(names))


def read_install_command(path: Path) -> str:
    """Return the file's `INSTALL` string, or "" if it has none."""
    return _find_string_constant(_parse_statements(path), "INSTALL") if path.suffix == ".py" else ""


def _parse_statements(path: Path) -> list[ast.stmt]:
    return ast.parse(path.read_bytes(), str(path)).body


def _match_factory_call(
    expression: ast.expr, attribute: str, docstring: str | None
) -> Iterator[PluginDefinition]:
    """Yield one definition if `expression` calls a factory with a literal name."""
    if not isinstance(expression, ast.Call):
        return
    kind = _KIND_BY_FACTORY_NAME.get(ast.unparse(expression.func).rpartition(".")[2])
    name_keywords = [keyword.value for keyword in expression.keywords if keyword.arg == "name"]
    match name_keywords or expression.args:
        case [ast.Constant(value=str(name)), *_] if kind:
            yield PluginDefinition(kind, name, attribute, _get_first_line(docstring))


def _find_string_constant(statements: Sequence[ast.stmt], variable: str) -> str:
    """Return the string literal that is assigned to `variable`, or "" if there is none."""
    for statement in statements:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=target)], value=ast.Constant(value=str(text)))
                | ast.AnnAssign(target=ast.Name(id=target), value=ast.Constant(value=str(text)))
            ) if target == variable:
                return text
    return ""


def _get_string(statement: ast.stmt | None) -> str | None:
    """Return the text of a statement that is a string literal, such as a variable's docstring."""
    match statement:
        case ast.Expr(value=ast.Constant(value=str(text))):
            return text
    return None


def _get_first_line(docstring: str | None) -> str:
    return (docstring or "").strip().partition("\n")[0]
