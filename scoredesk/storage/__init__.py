"""Reading tables, and the project file."""

from pathlib import Path

PROJECT_SUFFIX = ".scoredesk"


def is_project(path: Path) -> bool:
    return path.suffix.casefold() == PROJECT_SUFFIX
