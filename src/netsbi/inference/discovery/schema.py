"""The schemas of the files that `discover` writes. docs/discover.md describes each key."""

import numpy as np
from pydantic import BaseModel

from netsbi.inference.array_model import ArrayModel
from netsbi.inference.schema import InferenceSummary, VerdictSummary
from netsbi.storage.records import FORMAT_VERSION


class MechanismSummary(BaseModel):
    probability: float
    edge_share: float
    low: float
    high: float
    description: str


class Interval(BaseModel):
    """A posterior median, and the 95% interval."""

    median: float
    low: float
    high: float


class DiscoverySummary(InferenceSummary):
    """summary.json of one network. The mechanisms are in order of their edge share."""

    mechanisms: dict[str, MechanismSummary]
    confounded: list[list[str]]
    household_size: Interval | None
    typical: bool
    smallest_model: list[str]
    smallest_model_fits: bool


class DiscoveryDetails(ArrayModel):
    """The schema of discovery.npz.

    Attributes:
        share_masses: The histogram of each mechanism's edge share, in the summary's order.
        share_edges: The edges of its bins.
        prior_draws: Draws of the parameters under the library's prior, at the network's size.
        model_file: The text of model.toml.
    """

    share_masses: np.ndarray
    share_edges: np.ndarray
    prior_draws: np.ndarray
    model_file: str


class CollectionSummary(VerdictSummary):
    """summary.json of several networks. `networks` gives each one's subdirectory by its name."""

    networks: dict[str, str]
    command: str
    format: int = FORMAT_VERSION
