"""Reading tables, and the project file."""

from pathlib import Path

CARD_SUFFIXES = (".pmml", ".xml", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".sql", ".py")
PROJECT_SUFFIX = ".scoredesk"
DATA_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".dat", ".data", ".arff"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".parquet", ".feather", ".arrow", ".sas7bdat", ".xpt", ".sav", ".zsav", ".dta"),
    *(".zip", ".gz", ".bz2", ".xz"),
)


def is_project(path: Path) -> bool:
    return path.suffix.casefold() == PROJECT_SUFFIX
