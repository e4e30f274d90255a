"""PyInstaller's recipe for the application folder. packaging/build.py runs it."""

import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from scoredesk.gui.shell.desktop.icon import write_icon

OURS = ["scoredesk", "scoredesk_plugins", "scoredesk_resources"]
# Imported by name when they are needed, or offered to the authors of drop-in plugins.
BY_NAME = [*OURS, "chardet", "pyreadstat", "sqlglot"]
FOR_PLUGINS = [
    "scipy.optimize",
    "scipy.stats",
    "sklearn.cluster",
    "sklearn.isotonic",
    "sklearn.tree",
]
UNUSED = r"^pyarrow/(include|includes|src|tests)/|arrow.*flight"

analysis = Analysis(
    [Path(SPECPATH, "launcher.py")],
    pathex=[SPECPATH],
    hiddenimports=[
        "kernel_cache",
        *FOR_PLUGINS,
        *(module for package in BY_NAME for module in collect_submodules(package)),
    ],
    # The metadata holds the entry points, the version and each library's licence.
    datas=[
        *copy_metadata("scoredesk", recursive=True),
        *collect_data_files("scoredesk_resources"),
        *collect_data_files("chardet"),
    ],
    # readline would bring in a library under the GPL.
    excludes=["readline", "tkinter", "PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick"],
    # numba caches a kernel by its source file, so ours stay as files.
    module_collection_mode=dict.fromkeys(OURS, "py"),
)
# Arrow's hook also takes its C++ headers, its tests and its network server.
for files in (analysis.binaries, analysis.datas):
    files[:] = [file for file in files if not re.search(UNUSED, Path(file[0]).as_posix())]
icon = None
if sys.platform == "win32":
    icon = Path(workpath, "scoredesk.ico")
    write_icon(icon)
modules = PYZ(analysis.pure)
programs = [
    EXE(modules, analysis.scripts, name=name, console=console, icon=icon, exclude_binaries=True)
    for name, console in {"scoredesk": True, "scoredesk-gui": False}.items()
]
COLLECT(*programs, analysis.binaries, analysis.datas, name="ScoreDesk", upx=False)
