"""The schemas of summary.json. A field with a default is absent from the earliest results."""

from pydantic import BaseModel, JsonValue

from netsbi.storage.records import FORMAT_VERSION


class RoundStatistics(BaseModel):
    """The counts of one model's rounds."""

    simulations: int
    rounds: int
    last_round: int
    abandoned: int
    blur: float
    log_prior_mass: float


class ParameterSummary(BaseModel):
    median: float
    low: float
    high: float
    mean: float
    sd: float
    of_prior: float
    coverage: float


class StatisticSummary(BaseModel):
    observed: float
    median: float
    low: float
    high: float
    inside: bool
    deviation: float
    direction: str
    fails: bool


class AttachmentSummary(BaseModel):
    """The attachment exponent of posterior predictive histories, and that of a network's times."""

    exponent: float
    low: float
    high: float
    observed: float | None
    observed_se: float | None


class VerdictSummary(BaseModel):
    """The first keys of every summary. `converged` is None in results that did not record it."""

    fits: bool
    converged: bool | None = None
    verdict: str


# The bases are listed in reverse, because pydantic orders the fields of the last base first.
class InferenceSummary(RoundStatistics, VerdictSummary):
    """The summary of `infer`. docs/results.md describes each key."""

    failures: list[str]
    next_step: str = ""
    p_value: float
    findings: list[str] = []
    model: str
    prior: dict[str, str]
    observation: dict[str, JsonValue] = {}
    network: dict[str, JsonValue]
    parameters: dict[str, ParameterSummary]
    little_learned: list[str]
    checks: dict[str, StatisticSummary]
    attachment: AttachmentSummary | None = None
    coverage_error: float
    method: str
    ignored_columns: list[str] = []
    seed: int
    command: str
    netsbi: str
    format: int = FORMAT_VERSION


class ComparisonSummary(VerdictSummary):
    """The summary of `compare`. docs/results.md describes each key."""

    probabilities: dict[str, float]
    probability_errors: dict[str, float] = {}
    confusion: dict[str, dict[str, float]]
    calibration_error: float
    models: dict[str, InferenceSummary]
    format: int = FORMAT_VERSION
