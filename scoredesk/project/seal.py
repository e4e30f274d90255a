"""What a project keeps of its samples, so that the sealed rows stay the same, or it says not."""

import base64
from dataclasses import dataclass, field
from enum import StrEnum

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import Quotas, Split
from scoredesk.core.target import Target
from scoredesk.project.derived import Formulas

_WITNESS_BYTES = 40


@dataclass(frozen=True)
class Sampling:
    """The settings that decide each row's outcome and sample. `formulas` make a derived target.

    Exclusions are not among them, and so cannot move a row.
    """

    target: Target
    split: Split
    weight: str | None = None
    weight_kind: WeightKind = WeightKind.SAMPLING
    group: str | None = None
    formulas: Formulas = field(default_factory=Formulas, hash=False)

    @property
    def outcome_columns(self) -> list[str]:
        """The columns of the data that hold the target, or from which it is made."""
        return self.formulas.raw_names([self.target.column])

    @property
    def counts(self) -> str | None:
        """The column of weights, if those are counts."""
        return self.weight if self.weight_kind is WeightKind.COUNTS else None


@dataclass(frozen=True)
class Draw:
    """The samples as last drawn. A row is known by `id_column`, or else by its `key_columns`.

    `test_digest` is one digest of all the test rows. `witnesses` holds digests of some rows that
    were learnt from, to look for in changed data.
    """

    sampling: Sampling
    id_column: str | None
    key_columns: tuple[str, ...]
    quotas: Quotas | None
    rows: int
    test_digest: str
    witnesses: str = field(repr=False)

    def __post_init__(self) -> None:
        size = len(base64.b64decode(self.witnesses, validate=True))
        if self.rows < 1 or not size or size % _WITNESS_BYTES:
            raise ScoreDeskError("The record of the samples is incomplete.")


class Breach(StrEnum):
    REDRAWN = "redrawn"
    UNMATCHED = "unmatched"
    COPIED = "copied"


_CAUSES = {
    Breach.REDRAWN: "the samples were changed after work had begun",
    Breach.UNMATCHED: "the data changed, and its rows could not be kept in their samples",
    Breach.COPIED: "bins were copied from a project that had learnt from some of the test rows",
}


@dataclass(frozen=True)
class BrokenSeal:
    """When (in ISO 8601) and how rows that were learnt from got into the test sample."""

    time: str
    cause: Breach

    def __str__(self) -> str:
        return (
            f"The test sample's seal was broken on {self.time[:10]}: {_CAUSES[self.cause]}. "
            "It may hold rows that were learnt from, so its figures may be too good."
        )
