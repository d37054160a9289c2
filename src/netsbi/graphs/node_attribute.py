"""One column of a node table."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from netsbi.graphs.columns import CATEGORY_PREFIX, NUMBER_PREFIX

MAX_ATTRIBUTES = 16  # In use at once.


@dataclass(frozen=True, eq=False)
class NodeAttribute:
    """A categorical or numeric attribute of each node.

    Attributes:
        name: The attribute's name.
        values: One float32 per node: a number or a category's code. NaN is a missing value.
        categories: The non-negative integer code of each category, by its label. Empty for a
            numeric attribute.
    """

    name: str
    values: np.ndarray = field(repr=False)
    categories: Mapping[str, int] = field(default_factory=dict)

    @property
    def column_name(self) -> str:
        """The name of the node column that holds this attribute in a batch."""
        return (CATEGORY_PREFIX if self.categories else NUMBER_PREFIX) + self.name
