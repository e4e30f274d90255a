"""What a file's name says of its format."""

from pathlib import Path

from scoredesk.io.tables import archives

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
PARQUET_SUFFIXES = (".parquet", ".pq")


def is_text_file(path: Path) -> bool:
    """By its name, as loans.csv and loans.csv.gz are."""
    *_, inner, suffix = ["", "", *map(str.lower, path.suffixes)]
    return (inner if suffix in archives.STREAMS else suffix) in TEXT_SUFFIXES


def suits_duckdb(path: Path) -> bool:
    """Whether it is a folder, or is named as a file that DuckDB can count."""
    return path.is_dir() or path.suffix.lower() in PARQUET_SUFFIXES or is_text_file(path)
