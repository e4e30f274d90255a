"""The project file: versioned JSON with a line for each setting, so that it diffs well."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.project import Project
from scoredesk.storage import PROJECT_SUFFIX, is_project
from scoredesk.storage.atomic import replacing

VERSION = 1

_FORMAT = "scoredesk project"
_LARGEST_BYTES = 1 << 29
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


@dataclass
class _Header:
    format: str
    version: int


def save_project(project: Project, path: Path) -> None:
    if not is_project(path):
        raise ScoreDeskError(
            f"A project file's name must end in {PROJECT_SUFFIX}, unlike {path.name!r}."
        )
    data = project.data.path
    if data is not None:
        with suppress(ValueError):  # on another Windows drive, only the absolute path will do
            data = os.path.relpath(data, path.resolve().parent)
        project = replace(project, data=replace(project.data, path=Path(data).as_posix()))
    content = {"format": _FORMAT, "version": VERSION, **msgspec.to_builtins(project)}
    text = _written(content, "") + "\n"
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def load_project(path: Path) -> Project:
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise ScoreDeskError(f"{path.name} is over 512 MB, too large to be a project.")
        content = path.read_bytes()
    except OSError as error:
        raise ScoreDeskError(f"Cannot open {path}: {error.strerror}.") from error
    try:
        tree = json.loads(content, parse_constant=_refuse_constant)
        header = msgspec.convert(tree, _Header)
        readable = header.format == _FORMAT and 1 <= header.version <= VERSION
        project = msgspec.convert(tree, Project) if readable else None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise ScoreDeskError(f"{path.name} is damaged, or is not a project: {error}") from error
    if project is None:
        if header.format == _FORMAT and header.version > VERSION:
            raise ScoreDeskError(f"{path.name} was saved by a newer ScoreDesk: upgrade to open it.")
        raise ScoreDeskError(f"{path.name} is not a ScoreDesk project.")
    if project.data.path is None:
        return project
    data = os.path.normpath(path.resolve().parent / project.data.path)
    return replace(project, data=replace(project.data, path=data))


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _written(value: Any, indent: str) -> str:
    """Indented JSON in which a list of plain values, such as the cuts, stays on one line."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = (f"{inner}{_encode(key)}: {_written(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, tuple | list) and value and isinstance(value[0], tuple | list | dict):
        return "[\n" + ",\n".join(inner + _written(item, inner) for item in value) + f"\n{indent}]"
    return _encode(value)
