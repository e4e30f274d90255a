"""The result of reading one column."""

from dataclasses import dataclass, field

from scoredesk.core.read_options import AmbiguousFile
from scoredesk.storage.tables.cells import Arrow


@dataclass(frozen=True)
class Reading:
    """Typed values. With a `doubt` they are provisional, until the rest of the file settles it."""

    values: Arrow
    notices: tuple[str, ...] = ()
    # Pairs such as ("decimal", ","): what these values prove about the way the file was written.
    shows: frozenset[tuple[str, object]] = field(default_factory=frozenset)
    doubt: AmbiguousFile | None = None
    doubtful_cell: str = ""
