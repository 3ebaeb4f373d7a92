"""The settings for finding beneficial owners."""

from typing import Literal

from pydantic import Field

from samewise.schema.strict import Strict

MAX_DEPTH, MAX_PATHS = 1_000, 1_000

Listing = Literal["sanctioned", "pep", "none"]


class RiskWeights(Strict):
    """What each flag adds to a company's score. It counts once, however much evidence it has."""

    sanctioned: float = 100
    possibly_sanctioned: float = 50
    pep: float = 40
    possibly_pep: float = 20
    self_owned: float = 40
    cycle: float = 20
    depth: float = 20
    undecided_owner: float = 20
    no_owner: float = 15
    unexplained: float = 10
    over_100: float = 10
    unknown_share: float = 10
    disputed_share: float = 10
    unnamed_owner: float = 10
    several_lines: float = 5
    declared_owner: float = 5
    disputed_field: float = 5
    missing_field: float = 5
    state_owned: float = 0
    publicly_traded: float = 0


class OwnershipRules(Strict):
    threshold: float = Field(default=25, ge=0, le=100)
    strict_threshold: float = Field(default=10, ge=0, le=100)
    depth: int = Field(default=10, ge=1, le=MAX_DEPTH)
    weights: RiskWeights = RiskWeights()
