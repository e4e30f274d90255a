"""Where a project's rows lie, when an engine counts them there."""

from dataclasses import dataclass

from scoredesk.core.address import parse_address
from scoredesk.core.errors import ScoreDeskError

DUCKDB = "duckdb"
FEWEST_SAMPLE_ROWS, MOST_SAMPLE_ROWS = 1_000, 20_000_000


@dataclass(frozen=True)
class EngineTable:
    """`address` never holds a password. `table` has the parts of a name, and is empty for files.

    About `sample_rows` are brought to hand, by a stable hash of `sample_by`, or all if they are no
    more. Either is worked out from the table where it is left empty.
    """

    address: str
    table: tuple[str, ...] = ()
    sample_rows: int = 0
    sample_by: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.embedded and parse_address(self.address).shown != self.address:
            raise ScoreDeskError("A project's address may hold no password or other secret.")
        if self.sample_rows and not FEWEST_SAMPLE_ROWS <= self.sample_rows <= MOST_SAMPLE_ROWS:
            raise ScoreDeskError(
                f"The sample takes from {FEWEST_SAMPLE_ROWS:,} to {MOST_SAMPLE_ROWS:,} rows, "
                f"not {self.sample_rows:,}."
            )

    @property
    def table_name(self) -> str:
        """As a query would name it; empty for files, and where a part holds a dot."""
        plain = not any(mark in part for part in self.table for mark in "./")
        return ".".join(self.table) if plain else ""

    @property
    def embedded(self) -> bool:
        """Whether it reads files on this machine, and so needs nobody's leave to connect."""
        return self.address == DUCKDB
