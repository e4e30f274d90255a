"""The application's icon as a file."""

from importlib.resources import files
from pathlib import Path

from PySide6.QtGui import QImage

_DRAWING = files("scoredesk_resources") / "icons/scoredesk.svg"


def write_icon(path: Path) -> None:
    """In the format that the suffix names, such as .svg or .ico."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".svg":
        path.write_bytes(_DRAWING.read_bytes())
    elif not QImage(str(_DRAWING)).save(str(path)):
        raise OSError(f"Cannot write {path}.")
