"""What the libraries bring along, and ScoreDesk never loads."""

import re
import subprocess
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports

# PyInstaller's entry for a file: its name in the folder, its source, and its kind.
Entry = tuple[str, str, str]

UNUSED_MODULES = [
    "readline",  # it would bring in a library under the GPL
    "setuptools",
    "tkinter",
    *(f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "Test")),
    *(f"pyarrow._{name}" for name in ("azurefs", "flight", "gcsfs", "hdfs", "s3fs", "substrait")),
]
_UNUSED_FILES = re.compile(
    r"""^pyarrow/(include|includes|src|tests)/ | ^pyarrow/.*\.(pxd|pxi|pyx|lib)$
    | arrow.*(azure|flight|gcs|s3)[._]
    | ^PySide6/(Qt/)?translations/ | opengl32sw
    | \.dist-info/sboms/""",
    re.VERBOSE,
)
_QT_PLUGIN = re.compile(r"PySide6/(Qt/)?plugins/")
_USED_QT_PLUGINS = re.compile(
    r"""/platforms/(lib)?q(cocoa|offscreen|wayland.*|windows|xcb)\.
    | /imageformats/(lib)?q(ico|svg)\. | xdgdesktopportal
    | /(iconengines|platforminputcontexts|styles|wayland-[\w-]+|xcbglintegrations)/""",
    re.VERBOSE,
)
# These are bundled only because something links to them: the system's libraries, and Qt's.
_LINKED = re.compile(r"lib(?!python)[^/]*\.so[^/]*$|PySide6/(Qt/lib/|Qt6)")
# Stripping spoils the libraries that auditwheel has patched, such as OpenBLAS.
_WITH_SYMBOLS = ("libpython*", "python3*/*/*", "llvmlite/*/*", "pyarrow/*", "pyreadstat/*")


def trimmed(entries: list[Entry]) -> list[Entry]:
    """Without the unused files, the libraries that only those need, and the links to either."""
    wanted = [entry for entry in entries if _is_used(Path(entry[0]).as_posix())]
    binaries = [entry for entry in wanted if entry[2] in ("BINARY", "EXTENSION")]
    spare = {
        Path(entry[0]).name.lower(): entry
        for entry in binaries
        if _LINKED.match(Path(entry[0]).as_posix())
    }
    waiting = [entry for entry in binaries if entry not in spare.values()]
    while waiting:
        needs = {Path(name).name.lower() for name, _ in get_imports(waiting.pop()[1])}
        waiting += [spare.pop(name) for name in needs & spare.keys()]
    files = [entry for entry in wanted if entry[2] != "SYMLINK" and entry not in spare.values()]
    names = {Path(name) for name, _, _ in files}
    links = [entry for entry in wanted if entry[2] == "SYMLINK"]
    return files + [link for link in links if Path(link[0]).parent / link[1] in names]


def _is_used(name: str) -> bool:
    if _QT_PLUGIN.match(name):
        return bool(_USED_QT_PLUGINS.search(name))
    return not _UNUSED_FILES.search(name)


def strip_symbols(internal: Path) -> None:
    """For Linux, where PyInstaller needs binutils too."""
    files = [file for one in _WITH_SYMBOLS for file in internal.glob(f"{one}.so*")]
    subprocess.run(["strip", "--strip-unneeded", *files], check=True)
