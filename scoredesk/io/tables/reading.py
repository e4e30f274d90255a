"""The result of reading one column."""

from dataclasses import dataclass, field

from scoredesk.io.tables.cells import Arrow
from scoredesk.project.input_schema import ColumnSchema
from scoredesk.project.read_options import AmbiguousFile


@dataclass(frozen=True)
class Reading:
    """Typed values. With a `doubt` they are provisional, until the rest of the file settles it."""

    values: Arrow
    notices: tuple[str, ...] = ()
    # Pairs such as ("decimal", ","): what these values prove about the way the file was written.
    shows: frozenset[tuple[str, object]] = field(default_factory=frozenset)
    doubt: AmbiguousFile | None = None
    doubtful_cell: str = ""
    # The answer to the doubt that a few of the cells suggest.
    leaning: str | None = None
    # The decimal mark that was used, if any cell needed one.
    decimal: str | None = None
    # Whether a cell may have been written with three decimals, as 31.700 is.
    three_decimals: bool = False
    # The frequent words among numbers, with null in every other row.
    words: Arrow | None = None
    schema: ColumnSchema = field(default_factory=ColumnSchema)
