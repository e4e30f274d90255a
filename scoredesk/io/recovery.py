"""A copy of unsaved work, in a folder of its own, from which to go on after a crash."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.atomic import replacing
from scoredesk.io.project_file import ProjectFile, load_project, project_text
from scoredesk.io.reject_table import with_rejects_beside, with_rejects_held
from scoredesk.io.sources import write_frame
from scoredesk.io.tables import load_table
from scoredesk.project.state import Project

_PROJECT, _ORIGIN = "work.scoredesk", "origin.json"


@dataclass(frozen=True)
class Recovery:
    """Nothing here makes the folder, so a write that outlasts `discard` leaves nothing behind."""

    folder: Path

    def keep(self, project: Project, file: ProjectFile | None) -> None:
        """`file` is where the work is saved, if it ever was."""
        origin = {
            "name": file.path.name if file else project.data.name or "Untitled",
            "path": file and str(file.path.resolve()),
            "stamp": file and file.stamp,
        }
        project = with_rejects_beside(project, self.folder / _PROJECT)
        text = project_text(project, self.folder, compact=True)
        for name, content in ((_ORIGIN, json.dumps(origin).encode()), (_PROJECT, text)):
            with replacing(self.folder / name) as draft:
                draft.write_bytes(content)

    def keep_data(self, project: Project, frame: pd.DataFrame) -> None:
        """For data that has no file of its own."""
        if not self._data_path(project).exists():
            write_frame(frame, self._data_path(project))

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def describe(self) -> "Kept | None":
        """None if the program ended before it had kept anything."""
        try:
            time = (self.folder / _PROJECT).stat().st_mtime
            origin = json.loads((self.folder / _ORIGIN).read_bytes())
            file = origin["path"] and ProjectFile(Path(origin["path"]), origin["stamp"])
            return Kept(origin["name"], time, file)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise ScoreDeskError(f"Cannot read the unsaved work in {self.folder}.") from error

    def load(self) -> tuple[Project, pd.DataFrame | None]:
        """The project, and its data if that has no file of its own."""
        project = with_rejects_held(load_project(self.folder / _PROJECT), self.folder)
        data = self._data_path(project)
        return project, load_table(data).frame if data.exists() else None

    def _data_path(self, project: Project) -> Path:
        """Named after the data, which may be read anew while the folder stays."""
        name = hashlib.sha256(repr((project.data.path, project.data.fingerprint)).encode())
        return self.folder / f"{name.hexdigest()[:16]}.parquet"


@dataclass(frozen=True)
class Kept:
    name: str
    time: float
    file: ProjectFile | None
