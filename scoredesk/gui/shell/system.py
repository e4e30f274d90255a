"""Checking that Qt can start. Left to itself, it aborts the process when it cannot."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError

_DEBIAN = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libwayland-cursor0 libwayland-egl1"
)
_FEDORA = (
    "libglvnd-egl libglvnd-glx glib2 fontconfig dbus-libs libxkbcommon-x11 xcb-util-cursor "
    "xcb-util-wm xcb-util-keysyms libwayland-cursor libwayland-egl"
)


def check_qt_can_start(on_screen: bool = True) -> None:
    """Raise an error that says what to install. Only Linux leaves these libraries to the user."""
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "").split(":")[0].split(";")[0]
    if on_screen and not platform and not os.environ.get("WAYLAND_DISPLAY"):
        platform = "xcb"
    if on_screen and platform == "xcb" and not os.environ.get("DISPLAY"):
        raise ScoreDeskError("There is no display for the window. See `scoredesk --help`.")
    check_system_libraries(platform)


def check_system_libraries(platform: str) -> None:
    """Load Qt and one of its Linux platforms, such as xcb, without opening a display."""
    spec = find_spec("PySide6")
    qt = Path(spec.origin).parent / "Qt" if spec and spec.origin else Path()
    needed = [qt / "lib" / "libQt6Widgets.so.6", qt / "plugins/platforms" / f"libq{platform}.so"]
    for library in filter(Path.exists, needed):
        try:
            ctypes.CDLL(str(library))
        except OSError as error:
            cause = error.__cause__ or error  # the application folder's loader wraps the real one
            raise ScoreDeskError(
                f"Qt lacks a system library ({str(cause).partition(':')[0]}). "
                f"On Debian or Ubuntu, run `sudo apt-get install {_DEBIAN}`. "
                f"On Fedora, run `sudo dnf install {_FEDORA}`."
            ) from error
