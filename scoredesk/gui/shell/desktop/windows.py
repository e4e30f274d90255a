"""A Start menu shortcut, and keys under HKEY_CURRENT_USER, which need no administrator."""

import ctypes
import os
import subprocess
import sys
import winreg
from contextlib import suppress
from pathlib import Path

import platformdirs

from scoredesk.gui.shell.desktop.icon import write_icon
from scoredesk.io import PROJECT_SUFFIX

assert sys.platform == "win32"

_CLASSES, _TYPE = r"Software\Classes", "ScoreDesk.Project"
_ASSOCIATIONS_CHANGED = 0x08000000
# The paths arrive as variables, so that nothing in them is read as code.
_MAKE_SHORTCUT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:SHORTCUT); "
    "$link.TargetPath = $env:TARGET; $link.IconLocation = $env:ICON; $link.Save()"
)


def add(launcher: Path) -> None:
    write_icon(_icon())
    for key, value in _keys(launcher).items():
        winreg.SetValue(winreg.HKEY_CURRENT_USER, rf"{_CLASSES}\{key}", winreg.REG_SZ, value)
    paths = {"SHORTCUT": str(_shortcut()), "TARGET": str(launcher), "ICON": f"{_icon()},0"}
    # By its full path: Windows would look for a bare name in the current folder first.
    shell = Path(os.environ["SYSTEMROOT"], "System32/WindowsPowerShell/v1.0/powershell.exe")
    subprocess.run(
        [shell, "-NoProfile", "-NonInteractive", "-Command", _MAKE_SHORTCUT],
        env=os.environ | paths,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        creationflags=subprocess.CREATE_NO_WINDOW,
    )
    _tell_explorer()


def remove() -> None:
    for key in reversed(_keys(Path())):  # a key can go only after those under it
        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, rf"{_CLASSES}\{key}")
    _shortcut().unlink(missing_ok=True)
    _icon().unlink(missing_ok=True)
    _tell_explorer()


def _keys(launcher: Path) -> dict[str, str]:
    return {
        PROJECT_SUFFIX: _TYPE,
        _TYPE: "ScoreDesk project",
        rf"{_TYPE}\DefaultIcon": str(_icon()),
        rf"{_TYPE}\shell": "open",
        rf"{_TYPE}\shell\open": "Open",
        rf"{_TYPE}\shell\open\command": f'"{launcher}" "%1"',
    }


def _icon() -> Path:
    return platformdirs.user_data_path("ScoreDesk", appauthor=False) / "scoredesk.ico"


def _shortcut() -> Path:
    return Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/ScoreDesk.lnk")


def _tell_explorer() -> None:
    ctypes.windll.shell32.SHChangeNotify(_ASSOCIATIONS_CHANGED, 0, None, None)
