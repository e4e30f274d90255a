"""Choosing files, and remembering where the analyst last worked."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from scoredesk.io import DATA_SUFFIXES, PROJECT_SUFFIX

PROJECT_FILTER = f"ScoreDesk projects (*{PROJECT_SUFFIX})"

_MOST_RECENT = 8


def recent_projects() -> list[Path]:
    paths: Any = QSettings().value("recent", [], list)
    return [Path(path) for path in paths]


def remember(project: Path) -> None:
    paths = dict.fromkeys(map(str, [project.resolve(), *recent_projects()]))
    QSettings().setValue("recent", list(paths)[:_MOST_RECENT])
    QSettings().setValue("folder", str(project.resolve().parent))


def last_folder() -> str:
    return str(QSettings().value("folder", ""))


def data_file_filter() -> str:
    return f"Data files ({' '.join(f'*{suffix}' for suffix in DATA_SUFFIXES)})"


def choose_file(parent: QWidget, title: str, filters: str) -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, last_folder(), f"{filters};;All files (*)")[0]
    if not name:
        return None
    QSettings().setValue("folder", str(Path(name).parent))
    return Path(name)


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, last_folder())
    return Path(name) if name else None


def choose_files(parent: QWidget, title: str, filters: str) -> list[Path]:
    every = f"{filters};;All files (*)"
    paths = list(map(Path, QFileDialog.getOpenFileNames(parent, title, last_folder(), every)[0]))
    if paths:
        QSettings().setValue("folder", str(paths[0].parent))
    return paths
