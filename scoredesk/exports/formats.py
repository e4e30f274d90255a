"""What can be exported. This loads no library, so that `--help` stays quick."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    """One that `scores` needs a scorecard, and is run before it is written."""

    title: str
    suffix: str
    scores: bool
    description: str


FORMATS = {
    "html": Format("HTML report", ".html", False, "One page for a validator, ready to print."),
    "xlsx": Format("Excel workbook", ".xlsx", False, "The same report, with Excel's own charts."),
    "sql": Format("SQL query", ".sql", True, "One SELECT that scores a table where it lies."),
    "python": Format("Python module", ".py", True, "Scores and reasons, with no dependencies."),
    "pmml": Format("PMML scorecard", ".pmml", True, "For decision engines, with reason codes."),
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
DEFAULT_DIALECT = "sqlite"
DEFAULT_TABLE = "applicants"
