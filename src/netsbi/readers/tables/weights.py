"""Selection of the column that says how strong a record is, or whether it is an edge at all."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from netsbi.errors import InputError
from netsbi.readers.edge_table import FloatArray, IndexArray, Notes, count_keys, encode_pairs
from netsbi.readers.options import NO_WEIGHT, ReadOptions
from netsbi.readers.tables.column_names import find_weight_names, is_identifier_name, is_tie_name
from netsbi.readers.tables.labeled_table import MAX_PROFILED_COLUMNS, LabeledTable
from netsbi.readers.tables.values import ParsedNumbers, parse_numbers

_MIN_ALL_PAIRS_MEAN_DEGREE = 3
_MIN_DYAD_COVERAGE = 0.8
_MAX_TIE_CATEGORIES = 5
_MAX_MEDIAN_WEIGHT = 20  # Of an unnamed column. Most counts, ratings and similarities are small.


class Weights(NamedTuple):
    """The records' weights from `column`, and the fields of `EdgeTable` of the same names."""

    column: int | None = None
    values: FloatArray | None = None
    threshold_error: str | None = None


def read_weights(
    table: LabeledTable,
    node_columns: tuple[int, int],
    endpoints: IndexArray,
    options: ReadOptions,
    notes: Notes,
) -> Weights:
    """Find and parse the weights of an edge list.

    They are in the column that `options.weight` names, or in the tie column of a table of all
    pairs, or in a column with a name such as weight. Failing these, the column after the nodes
    serves `options.min_weight`. A time column is never chosen.

    Args:
        table: The records.
        node_columns: The source and target columns.
        endpoints: The records' node indices, shape (records, 2).
        options: The user's options.
        notes: Receives the choice.

    Raises:
        InputError: A weight is not a number, or a column of unknown meaning has zeros that would
            remove edges if it were the weight.
    """
    if options.weight == NO_WEIGHT or not len(endpoints):
        return Weights()
    selector = _WeightSelector(table, node_columns, endpoints, options)
    if options.weight is not None:
        column: int | None = table.find_column(options.weight)
        tie_column = None
    else:
        column = selector.find_named_weight()
        tie_column = selector.find_tie_column(weight_column=column)
        if column is None:
            column = selector.find_unnamed_weight() if tie_column is None else tie_column
    if column is None:
        return Weights()

    parsed = selector.parse_column(column)
    if parsed.is_text.any():
        row = int(parsed.is_text.argmax())
        raise InputError(
            f"The weight {table.rows.get_row(row)[column]!r} in column "
            f"{table.format_column(column)} of {table.rows.format_row(row)} is not a number. "
            "Correct it, or pass --weight none to make every row an edge."
        )
    values = parsed.values
    if tie_column is not None:
        values = np.where(np.nan_to_num(selector.parse_column(tie_column).values) != 0, values, 0)
        notes.append(f"Column {table.format_column(tie_column)} says which pairs are connected.")
    elif np.isnan(values).any() and selector.pair_coverage == 1:
        values = np.where(np.isnan(values), 0, values)  # As in a matrix.
    if column != tie_column:
        notes.append(f"Weights are in column {table.format_column(column)}.")
    return Weights(column, values, parsed.describe_ambiguity())


class _WeightSelector:
    """The rules that choose a weight column when the user names none."""

    def __init__(
        self,
        table: LabeledTable,
        node_columns: tuple[int, int],
        endpoints: IndexArray,
        options: ReadOptions,
    ) -> None:
        self._table = table
        self._endpoints = endpoints
        self._node_count = int(endpoints.max()) + 1
        self._options = options
        self._next_column = max(node_columns) + 1
        self._parsed: dict[int, ParsedNumbers] = {}
        time_column = None if options.time is None else table.find_column(options.time)
        self._candidates = [
            column
            for column in range(min(table.width, MAX_PROFILED_COLUMNS))
            if column not in (*node_columns, time_column)
            and (table.names or column > max(node_columns))
            and not table.is_time_column(column)
        ]

    def parse_column(self, column: int) -> ParsedNumbers:
        """Return all of a column's cells as numbers or truth values."""
        if column not in self._parsed:
            self._parsed[column] = parse_numbers(
                self._table.rows.get_column(column),
                self._options.decimal,
                truth_values=True,
                point_is_default=self._table.rows.delimiter != ";",
            )
        return self._parsed[column]

    def find_named_weight(self) -> int | None:
        """Return the first column with a weight's name that has numbers."""
        for column in filter(self._candidates.__contains__, find_weight_names(self._table.names)):
            number_rate = np.mean(~np.isnan(self.parse_column(column).values))
            # BioGRID has a score for few rows, and that may be a p-value of 0.
            is_score = self._table.names[column].lower() == "score" and not self._options.min_weight
            if number_rate > (0.5 if is_score else 0):
                return column
        return None

    def find_tie_column(self, weight_column: int | None) -> int | None:
        """Return the column whose zeros mark the pairs that are not connected, if there is one."""
        table = self._table
        for column in self._candidates:
            if is_tie_name(table.get_name(column)) and self._has_zeros(column):
                is_binary = np.nanmax(np.abs(self.parse_column(column).values)) == 1
                if is_binary and (weight_column is None or self.pair_coverage > _MIN_DYAD_COVERAGE):
                    return column
        if not self._candidates or (weight_column is not None and self._has_zeros(weight_column)):
            return None
        if self.pair_coverage < _MIN_DYAD_COVERAGE:
            return None
        columns = [
            column
            for column in self._candidates
            if not table.get_profile(column).is_row_counter and self._has_zeros(column, blanks=True)
        ]
        lists_each_pair_once = self.pair_coverage == 1 and not self._has_repeated_records()
        if len(columns) > 1 or (columns and not lists_each_pair_once):
            raise InputError(
                f"The table lists {self.pair_coverage:.0%} of all pairs of nodes, so a column may "
                "say which are connected. Pass --weight with one of: "
                f"{', '.join(map(table.get_name, columns))}. If every row is an edge, pass "
                "--weight none."
            )
        if not columns and lists_each_pair_once and weight_column is None:
            self._require_no_categories()
        return columns[0] if columns else None

    def find_unnamed_weight(self) -> int | None:
        """Return the column after the nodes, if it is a weight that changes the graph."""
        table = self._table
        column = self._next_column
        if column not in self._candidates or (
            table.names and is_identifier_name(table.get_name(column))
        ):
            return None
        profile = table.get_profile(column)
        has_truth_values = {text.lower() for text in profile.texts} == {"true", "false"}
        if not (profile.is_numeric or has_truth_values) or self.parse_column(column).is_text.any():
            return None
        if self._options.min_weight is not None:
            return column
        values = self.parse_column(column).values
        is_zero = values == 0
        if not is_zero.any() or len(self._find_pairs(self._endpoints[~is_zero])) == len(
            self._pairs
        ):
            return None
        # Times count up from 0 in the order of the rows, or spread over a wide range.
        is_time = profile.is_sorted or np.nanmedian(values) > _MAX_MEDIAN_WEIGHT
        is_code = np.nanmax(values) == 0  # Such as CAIDA's 0 for peers and -1 for providers.
        if not (table.names or column > 2 or is_code or (is_time and np.nanmin(values) == 0)):
            return column
        raise InputError(
            f"Column {table.format_column(column)} is 0 in {is_zero.sum():,} of the rows, as in "
            f"{table.rows.format_row(int(is_zero.argmax()))}. If it is a time or another "
            "attribute, pass --weight none. If it is a weight, so that 0 means no edge, pass "
            f"--weight {table.get_name(column)}."
        )

    @cached_property
    def pair_coverage(self) -> float:
        """The proportion of the pairs within components that have a record; 0 if sparse."""
        pairs = self._pairs
        if 2 * len(pairs) < _MIN_ALL_PAIRS_MEAN_DEGREE * self._node_count:
            return 0
        from scipy.sparse import coo_array, csgraph

        adjacency = coo_array(
            (np.ones(len(pairs), bool), np.divmod(pairs, self._node_count)),
            shape=(self._node_count, self._node_count),
        )
        sizes = np.bincount(csgraph.connected_components(adjacency, directed=False)[1])
        return float(len(pairs) / np.sum(sizes * (sizes - 1) // 2))

    @cached_property
    def _pairs(self) -> IndexArray:
        return self._find_pairs(self._endpoints)

    def _require_no_categories(self) -> None:
        """Refuse a table of all pairs whose answers are words or codes of unknown meaning."""
        table = self._table
        for column in self._candidates:
            profile = table.get_profile(column)
            category_count = len(profile.values) + (not profile.is_present.all())
            may_be_codes = table.names and self._options.min_weight is None
            if (profile.texts or may_be_codes) and 1 < category_count <= _MAX_TIE_CATEGORIES:
                raise InputError(
                    f"The table lists all pairs of nodes, and column {table.format_column(column)} "
                    "may say which are connected. Write 0 there for the other pairs and a number "
                    "for the edges. If every row is an edge, pass --weight none."
                )

    def _has_zeros(self, column: int, *, blanks: bool = False) -> bool:
        """Return whether a column is all numbers or truth values, both zero and nonzero."""
        parsed = self.parse_column(column)
        is_zero = parsed.values == 0
        is_nonzero = np.abs(parsed.values) > 0
        has_zeros = is_zero.any() or (blanks and not is_nonzero.all())
        return bool(has_zeros and is_nonzero.any() and not parsed.is_text.any())

    def _has_repeated_records(self) -> bool:
        counts = count_keys(encode_pairs(self._endpoints, self._node_count, ordered=True))[1]
        return bool(counts.max() > 1)

    def _find_pairs(self, endpoints: IndexArray) -> IndexArray:
        """Return the distinct keys of the pairs, without self-loops."""
        pairs = count_keys(encode_pairs(endpoints, self._node_count, ordered=False))[0]
        return pairs[np.not_equal(*np.divmod(pairs, self._node_count))]
