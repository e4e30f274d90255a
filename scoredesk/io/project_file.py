"""The project file: versioned JSON with a line for each setting, so that it diffs well."""

import hashlib
import json
import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io import PROJECT_SUFFIX, is_project
from scoredesk.io.atomic import patiently, replacing
from scoredesk.io.consistency import check_consistent
from scoredesk.io.migrations import VERSION, migrate
from scoredesk.project.candidates import with_reject_sources
from scoredesk.project.state import Candidate, Project
from scoredesk.runtime.priority import give_way

_FORMAT = "scoredesk project"
_LARGEST_BYTES = 1 << 29
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


@dataclass
class _Header:
    format: str
    version: int


class ChangedOnDisk(ScoreDeskError):
    """Another window or program has saved over the project since it was read."""


@dataclass
class ProjectFile:
    """A project's file. `stamp` is its digest when last read or written here; None if absent."""

    path: Path
    stamp: str | None = None

    @classmethod
    def as_it_is(cls, path: Path) -> "ProjectFile":
        """For saving over whatever is at `path` now, but not over a later change."""
        return cls(path, _stamp_of(path))

    def load(self) -> Project:
        content = _read(self.path)
        project = _parsed(content, self.path)
        self.stamp = _stamp(content)
        return project

    def save(self, project: Project, *, overwrite: bool = False) -> None:
        """Raises `ChangedOnDisk` rather than lose someone else's work, unless told to overwrite."""
        check_project_name(self.path)
        content = project_text(project, self.path.resolve().parent)

        def check_unchanged() -> None:
            if not overwrite and _stamp_of(self.path) not in (None, self.stamp):
                raise ChangedOnDisk(
                    f"{self.path} has been changed by another window or program since it was "
                    "opened, so it was not overwritten."
                )

        with replacing(self.path, check_unchanged) as draft:
            draft.write_bytes(content)
        self.stamp = _stamp(content)


def load_project(path: Path) -> Project:
    return ProjectFile(path).load()


def check_project_name(path: Path) -> None:
    if not is_project(path):
        raise ScoreDeskError(
            f"A project file's name must end in {PROJECT_SUFFIX}, unlike {path.name!r}."
        )


def project_text(project: Project, folder: Path, *, compact: bool = False) -> bytes:
    """The content of a project file in `folder`. The compact form is quicker to make."""

    def relative(path: str) -> str:
        with suppress(ValueError):  # on another Windows drive, only the absolute path will do
            path = os.path.relpath(path, folder.resolve())
        return Path(path).as_posix()

    project = _with_paths(project, relative)
    content: dict[str, Any] = {"format": _FORMAT, "version": VERSION}
    content |= _parts(project)
    return (_written(content, "", compact) + "\n").encode(errors="backslashreplace")


def _parts(whole: Project | Candidate) -> dict[str, Any]:
    return {field.name: getattr(whole, field.name) for field in fields(whole)}


def _stamp(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _stamp_of(path: Path) -> str | None:
    return _stamp(_read(path)) if path.is_file() else None


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise ScoreDeskError(f"{path.name} is over 512 MB, too large to be a project.")
        return patiently(path.read_bytes)
    except OSError as error:
        raise ScoreDeskError(f"Cannot open {path}: {error.strerror}.") from error


def _parsed(content: bytes, path: Path) -> Project:
    try:
        tree = json.loads(content, parse_constant=_finite, parse_float=_finite)
        header = msgspec.convert(tree, _Header)
        readable = header.format == _FORMAT and 1 <= header.version <= VERSION
        project = None
        if readable:
            del tree["format"], tree["version"]
            migrate(tree, header.version)
            project = msgspec.convert(tree, Project)
            _refuse_unknown(tree, project)
            check_consistent(project)
    except (ValueError, OverflowError, RecursionError, msgspec.ValidationError) as error:
        raise ScoreDeskError(f"{path.name} is damaged, or is not a project: {error}") from error
    if project is None:
        if header.format == _FORMAT and header.version > VERSION:
            raise ScoreDeskError(f"{path.name} was saved by a newer ScoreDesk: upgrade to open it.")
        raise ScoreDeskError(f"{path.name} is not a ScoreDesk project.")
    return _with_paths(project, lambda data: os.path.normpath(path.resolve().parent / data))


def _with_paths(project: Project, moved: Callable[[str], str]) -> Project:
    data = replace(project.data, path=project.data.path and moved(project.data.path))
    project = replace(project, data=data, monitoring=project.monitoring.moved(moved))
    return with_reject_sources(project, lambda one: one.at(one.path and moved(one.path)))


def _refuse_unknown(written: Any, read: Any) -> None:
    """A misspelt key would otherwise be skipped, and its setting lost without a word."""
    if isinstance(written, dict):
        for key, item in written.items():
            if not isinstance(read, dict) and key not in read.__dataclass_fields__:
                raise ValueError(f"it has an unknown entry, {key!r}")
            if isinstance(item, dict | list):
                _refuse_unknown(item, read[key] if isinstance(read, dict) else getattr(read, key))
    elif written and isinstance(written[0], dict):
        for pair in zip(written, read, strict=True):
            _refuse_unknown(*pair)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a number")
    return number


def _written(value: Any, indent: str, compact: bool) -> str:
    """Indented JSON in which a list of plain values, such as the cuts, stays on one line."""
    # Piece by piece, as one call for a large project would hold the GIL and stall the window.
    if isinstance(value, Candidate):
        value = _parts(value)
    elif is_dataclass(value):
        give_way()
        value = msgspec.to_builtins(value, enc_hook=_plain_number)
        if compact:
            return _encode(value)
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = (f"{inner}{_encode(k)}: {_written(v, inner, compact)}" for k, v in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, tuple | list) and value and not isinstance(value[0], str | int | float):
        lines = (inner + _written(item, inner, compact) for item in value)
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return _encode(value)


def _plain_number(value: Any) -> object:
    """A setting from Python may be a NumPy scalar, as a cut-off taken from a table is."""
    return value.item()
