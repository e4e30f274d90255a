"""What can be exported. This loads no library, so that `--help` stays quick."""

from dataclasses import dataclass
from pathlib import Path

from scoredesk.core.address import parse_address
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.project.engine_table import EngineTable


@dataclass(frozen=True)
class Format:
    """One that `scores` needs a model, and is run before it is written."""

    title: str
    suffix: str
    scores: bool
    description: str


FORMATS = {
    "html": Format("HTML report", ".html", False, "One page for a validator, ready to print."),
    "xlsx": Format("Excel workbook", ".xlsx", False, "The same report, with Excel's own charts."),
    "sql": Format("SQL query", ".sql", True, "Scores a table inside your database."),
    "python": Format("Python module", ".py", True, "Scores a row, with no dependencies."),
    "pmml": Format("PMML model", ".pmml", True, "For decision engines."),
}

DIALECTS = {
    "sqlite": "SQLite",
    "duckdb": "DuckDB",
    "postgres": "PostgreSQL",
    "mysql": "MySQL",
    "tsql": "SQL Server",
    "oracle": "Oracle",
    "spark": "Spark",
    "snowflake": "Snowflake",
    "bigquery": "BigQuery",
}
NAME_CASES = {"written": "As written", "upper": "UPPER CASE", "lower": "lower case"}
# These hold a name in capitals, unless its table was created with quotes around it.
_IN_CAPITALS = ("oracle", "snowflake")

DEFAULT_DIALECT = "sqlite"
DEFAULT_TABLE = "applicants"

# By the names that people know them, too.
_DIALECT_NAMES = {title.lower().replace(" ", ""): key for key, title in DIALECTS.items()}
_DIALECT_NAMES["mssql"] = "tsql"


@dataclass(frozen=True)
class Extras:
    """What code gives beside the score or the prediction. `reasons` is how many."""

    probability: bool = False
    grade: bool = False
    decision: bool = False
    points: bool = False
    reasons: int = 0


NO_EXTRAS = Extras()


@dataclass(frozen=True)
class Request:
    """`dialect`, `table`, `extras` and `name_case` are for SQL. The dialect has a usual case.

    With `clean_numbers`, code takes its numbers as they are. With `bins_only`, a report leaves out
    the model.
    """

    format: str
    dialect: str = DEFAULT_DIALECT
    table: str = DEFAULT_TABLE
    bins_only: bool = False
    clean_numbers: bool = False
    name_case: str | None = None
    extras: Extras = NO_EXTRAS
    # Those of the table, where they are known not to be the project's.
    columns: tuple[str, ...] = ()
    # Whether SQL also gives the name of each variable's bin.
    bin_names: bool = False

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise not_found("format", self.format, FORMATS)
        if self.dialect not in DIALECTS:
            raise not_found("SQL dialect", self.dialect, DIALECTS)
        if self.name_case is not None and self.name_case not in NAME_CASES:
            raise not_found("case of names", self.name_case, NAME_CASES)


def usual_name_case(dialect: str) -> str:
    return "upper" if dialect in _IN_CAPITALS else "written"


def usual_source(place: EngineTable | None) -> tuple[str, str]:
    """The dialect and the table that a query is for, unless others are named."""
    if place is None:
        return DEFAULT_DIALECT, DEFAULT_TABLE
    if place.embedded:
        return "duckdb", DEFAULT_TABLE
    dialect = "spark" if parse_address(place.address).is_spark else "postgres"
    return dialect, place.table_name or DEFAULT_TABLE


def typed_request(
    output: Path,
    format: str | None,
    dialect: str | None,
    table: str | None,
    bins_only: bool,
    *,
    clean_numbers: bool = False,
    name_case: str | None = None,
    extras: Extras = NO_EXTRAS,
    place: EngineTable | None = None,
) -> Request:
    """From flags or keywords. Without a format, the output's suffix decides."""
    by_suffix = {one.suffix: key for key, one in FORMATS.items()}
    chosen = format or by_suffix.get(output.suffix.lower())
    if chosen is None:
        raise ScoreDeskError(f"Give the format of {output.name}: one of {', '.join(FORMATS)}.")
    usual_dialect, usual_table = usual_source(place)
    spelt = "".join(filter(str.isalpha, dialect or usual_dialect)).lower()
    request = Request(
        chosen,
        _DIALECT_NAMES.get(spelt, spelt),
        usual_table if table is None else table,
        bins_only,
        clean_numbers,
        name_case,
        extras,
    )
    if chosen != "sql" and extras != NO_EXTRAS:
        raise ScoreDeskError(
            "Probability, grade, decision, points and reasons are asked for only of the sql "
            "format. The python and pmml formats give what the model has."
        )
    if chosen != "sql" and (dialect or table or name_case):
        raise ScoreDeskError("A dialect, a table and a case of names are only for the sql format.")
    if clean_numbers and not FORMATS[chosen].scores:
        raise ScoreDeskError("Clean numbers are only for the sql, python and pmml formats.")
    if bins_only and FORMATS[chosen].scores:
        raise ScoreDeskError("Only the html and xlsx formats can hold the bins alone.")
    return request
