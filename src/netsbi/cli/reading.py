"""The NETWORK argument and the reading options, generated from `ReadOptions`."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from typer import Argument, Option

from netsbi.readers.options import ReadOptions

_NETWORK_PARAMETER = inspect.Parameter(
    "network",
    inspect.Parameter.POSITIONAL_OR_KEYWORD,
    annotation=Annotated[str, Argument(metavar="NETWORK", help="A file, or a dataset's name.")],
)


_NETWORKS_PARAMETER = inspect.Parameter(
    "networks",
    inspect.Parameter.POSITIONAL_OR_KEYWORD,
    annotation=Annotated[
        list[str], Argument(metavar="NETWORK...", help="Files or datasets' names.")
    ],
)


def add_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Decorate a command whose first parameter is a `Network`, so that it reads that network.

    The parameter becomes the NETWORK argument, and each field of `ReadOptions` becomes an option.
    A first parameter that is named `networks` gets a list of networks instead.
    """
    first_parameter, *command_parameters = inspect.signature(command).parameters.values()
    takes_list = first_parameter.name == _NETWORKS_PARAMETER.name

    @functools.wraps(command)
    def read_and_call(network: str = "", networks: Sequence[str] = (), **arguments: object) -> None:
        from netsbi.readers.read import read_network

        options = {name: arguments.pop(name) for name in ReadOptions.model_fields}
        # read_network validates the values.
        read_networks = [
            read_network(source, **options)  # type: ignore[arg-type]
            for source in (networks if takes_list else [network])
        ]
        command(read_networks if takes_list else read_networks[0], **arguments)

    source_parameter = _NETWORKS_PARAMETER if takes_list else _NETWORK_PARAMETER
    reading_parameters = [_create_parameter(*item) for item in ReadOptions.model_fields.items()]
    parameters = [source_parameter, *command_parameters, *reading_parameters]
    # typer reads both attributes.
    vars(read_and_call)["__signature__"] = inspect.Signature(parameters)
    read_and_call.__annotations__ = {item.name: item.annotation for item in parameters}
    return read_and_call


def _create_parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    """Create a field's option. Unless the field is a flag or a number, its text is passed on."""
    member_types = set(get_args(field.annotation) or [field.annotation]) - {type(None)}
    literals = [member for member in member_types if get_origin(member) is Literal]
    value_type = member_types.pop() if member_types in ({bool}, {int}, {float}) else str
    help_text = field.description or ""
    if literals:
        help_text += f" Choices: {', '.join(get_args(literals[0]))}."
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=field.default,
        annotation=Annotated[value_type | None, Option(help=help_text)],
    )
