"""PyInstaller's recipe for the application folder. packaging/build.py runs it."""

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from scoredesk.gui.shell.desktop.icon import write_icon

sys.path.insert(0, SPECPATH)
from notices import write_notices
from trimming import UNUSED_MODULES, strip_symbols, trimmed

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

analysis = Analysis(
    [Path(SPECPATH, "launcher.py")],
    pathex=[SPECPATH],
    hiddenimports=[
        "kernel_cache",
        *FOR_PLUGINS,
        *(module for package in BY_NAME for module in collect_submodules(package)),
    ],
    # The metadata holds the entry points and the versions.
    datas=[
        *copy_metadata("scoredesk", recursive=True),
        *collect_data_files("scoredesk_resources"),
        *collect_data_files("chardet"),
    ],
    excludes=UNUSED_MODULES,
    # These stay as files: numba caches a kernel by its source, and the LGPL lets a user replace Qt.
    module_collection_mode=dict.fromkeys([*OURS, "PySide6", "shiboken6"], "py"),
)
files = trimmed([*analysis.binaries, *analysis.datas])
icon = None
if sys.platform == "win32":
    icon = Path(workpath, "scoredesk.ico")
    write_icon(icon)
modules = PYZ(analysis.pure)
programs = [
    EXE(modules, analysis.scripts, name=name, console=console, icon=icon, exclude_binaries=True)
    for name, console in {"scoredesk": True, "scoredesk-gui": False}.items()
]
folder = Path(COLLECT(*programs, files, name="ScoreDesk", upx=False).name)
if sys.platform == "linux":
    strip_symbols(folder / "_internal")

bundled = {
    **{Path(name).as_posix(): source for name, source, kind in files if kind in ("BINARY", "EXTENSION")},
    # One module stands for its package. A namespace package has no file.
    **{name.partition(".")[0]: source for name, source, _ in analysis.pure if source != "-"},
    **{name: sys.modules[name].__file__ for name in ("PySide6", "shiboken6", "PyInstaller")},
}
others = {name: Path(source) for name, source in bundled.items() if name not in (*OURS, "kernel_cache")}
for name in write_notices(folder / "licences", others):
    print(f"No licence was found for {name}. Add it before you pass the folder on.", file=sys.stderr)
