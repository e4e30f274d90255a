"""The files that freedesktop.org's specifications ask for."""

import re
import shutil
import subprocess
from pathlib import Path

import platformdirs

from scoredesk.gui.shell.desktop.icon import write_icon
from scoredesk.io import PROJECT_SUFFIX

_ENTRY, _TYPE = "applications/scoredesk.desktop", "mime/packages/scoredesk.xml"
_ICON = "icons/hicolor/scalable/apps/scoredesk.svg"
_MIME = "application/x-scoredesk"

_ENTRY_TEXT = f"""\
[Desktop Entry]
Type=Application
Name=ScoreDesk
Comment=Exact binning and credit scorecards
Exec={{program}} %f
Icon=scoredesk
Terminal=false
Categories=Office;Finance;
MimeType={_MIME};
StartupWMClass=ScoreDesk
"""
_TYPE_TEXT = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{_MIME}">
    <comment>ScoreDesk project</comment>
    <icon name="scoredesk"/>
    <glob pattern="*{PROJECT_SUFFIX}"/>
  </mime-type>
</mime-info>
"""


def add(launcher: Path) -> None:
    share = platformdirs.user_data_path()
    write_icon(share / _ICON)
    texts = {_ENTRY: _ENTRY_TEXT.format(program=_quoted(launcher)), _TYPE: _TYPE_TEXT}
    for name, text in texts.items():
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        (share / name).write_text(text, "utf-8")
    _update_indexes(share)


def remove() -> None:
    share = platformdirs.user_data_path()
    for name in (_ENTRY, _TYPE, _ICON):
        (share / name).unlink(missing_ok=True)
    _update_indexes(share)


def _quoted(path: Path) -> str:
    """An argument of Exec is escaped twice: within its quotes, and then as a string."""
    argument = re.sub(r'(["`$\\])', r"\\\1", str(path))
    return '"{}"'.format(argument.replace("\\", "\\\\").replace("%", "%%"))


def _update_indexes(share: Path) -> None:
    folders = {"update-mime-database": "mime/packages", "update-desktop-database": "applications"}
    for tool, folder in folders.items():
        if shutil.which(tool) and (share / folder).is_dir():
            subprocess.run([tool, share / Path(folder).parts[0]], check=True, capture_output=True)
