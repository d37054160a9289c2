"""The reading options, shared by `read_network`, the inference functions and the CLI."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from netsbi.errors import InputError, make_unknown_name_error

FormatName = Literal[
    "edges", "matrix", "adjlist", "graphml", "gml", "gexf", "pajek", "dl", "json", "mtx", "sif"
]
DecimalMark = Literal["point", "comma"]
TimeForm = Literal["dates", "waves"]

NO_WEIGHT = "none"  # The value of `weight` that makes every row an edge.


class ReadOptions(BaseModel):
    """Validated reading options. Each field's description is its help text in the CLI.

    The list options also take one string of comma-separated items.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: FormatName | None = Field(
        default=None, description="The file's format or layout. Default: detected."
    )
    columns: Sequence[str | int] | None = Field(
        default=None,
        description="The node columns, by name or by number from 1, as in A,B. With more than "
        "two, the first holds a node and the others its neighbors.",
    )
    weight: str | int | None = Field(
        default=None, description="The column or attribute of the weights, or none."
    )
    header: bool | None = Field(
        default=None, description="Whether a table's first row holds column names."
    )
    sheet: str | None = Field(
        default=None,
        description="The part to read: a workbook's sheet, an archive's member, an array's name "
        "or a Pajek project's network.",
    )
    encoding: str | None = Field(
        default=None, description="The text encoding, such as gbk. Default: detected."
    )
    decimal: DecimalMark | None = Field(
        default=None, description="The decimal mark of the weights. Default: detected."
    )
    missing: Sequence[str] | None = Field(
        default=None, description="Values in the node columns that mean no node, as in NA,99."
    )
    min_weight: float | None = Field(
        default=None, allow_inf_nan=False, description="Drop records of a lower weight."
    )
    min_records: int = Field(
        default=1, description="Drop pairs with fewer records, in either direction."
    )
    nodes: int | None = Field(
        default=None, description="The true number of nodes, isolated ones included."
    )
    directed: bool = Field(default=False, description="Use the direction of each edge.")
    attributes: object = Field(
        default=None,
        description="A node table, whose first column is the node's name. It also gives the "
        "isolated nodes.",
    )
    homophily: Sequence[str] | None = Field(
        default=None,
        description="The node attributes that each give a mechanism homophily:NAME, as in "
        "office,age. NAME:categorical or NAME:numeric overrides the detected kind.",
    )
    attractiveness: Sequence[str] | None = Field(
        default=None,
        description="The node attributes that each give a mechanism attractiveness:NAME.",
    )
    time: str | int | None = Field(
        default=None, description="The column or attribute that holds each edge's date or wave."
    )
    time_form: TimeForm | None = Field(
        default=None,
        description="Whether the times date each edge's creation, or number complete waves of the "
        "same nodes. Default: detected.",
    )

    @field_validator("columns", "missing", "homophily", "attractiveness", mode="before")
    @classmethod
    def _split_items(cls, value: object) -> object:
        return [item.strip() for item in value.split(",")] if isinstance(value, str) else value

    @field_validator("encoding")
    @classmethod
    def _require_text_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")
        except LookupError:
            raise ValueError("expected an encoding such as utf-8, cp1252 or gbk") from None
        return name


class ReadKeywords(TypedDict, total=False):
    """The fields of `ReadOptions`, for annotating `**options: Unpack[ReadKeywords]`."""

    format: FormatName | None
    columns: Sequence[str | int] | None
    weight: str | int | None
    header: bool | None
    sheet: str | None
    encoding: str | None
    decimal: DecimalMark | None
    missing: Sequence[str] | None
    min_weight: float | None
    min_records: int
    nodes: int | None
    directed: bool
    attributes: object
    homophily: Sequence[str] | None
    attractiveness: Sequence[str] | None
    time: str | int | None
    time_form: TimeForm | None


def validate_read_options(keywords: Mapping[str, object]) -> ReadOptions:
    """Validate a user's keyword arguments.

    Args:
        keywords: Option names and values.

    Returns:
        The options, with defaults for those not given.

    Raises:
        InputError: A name is unknown, or a value is invalid.
    """
    try:
        return ReadOptions.model_validate(dict(keywords))
    except ValidationError as error:
        failure = error.errors()[0]
        name = failure["loc"][0]
        value = failure["input"]
        if name not in ReadOptions.model_fields:
            raise make_unknown_name_error(
                "reading option", name, ReadOptions.model_fields
            ) from None
        if name == "format":
            raise make_unknown_name_error("format", value, get_args(FormatName)) from None
        reason = failure["msg"].removeprefix("Value error, ")
        raise InputError(f"Reading option {name!r}: {reason}, not {value!r}.") from None
