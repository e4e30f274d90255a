"""Where plugins come from: installed packages, and files in the plugin folders.

Nothing is taken from the current folder, which may hold whatever came with a data file.
"""

import hashlib
import importlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import NoReturn

import platformdirs

from scoredesk.core.errors import ScoreDeskError

PROJECT = "scoredesk"
PATH_VARIABLE = "SCOREDESK_PLUGIN_PATH"


@dataclass(frozen=True)
class Source:
    """A module that may offer plugins. `forget` makes the next `load` read its code anew."""

    origin: str
    load: Callable[[], object]
    forget: Callable[[], object] = lambda: None
    built_in: bool = False


def short_name(origin: str) -> str:
    """The likely id of an origin's plugin: `my-binner` for `my_binner.py` or `bank.my_binner`."""
    return Path(origin).name.removesuffix(".py").rpartition(".")[2].replace("_", "-")


def plugin_folder() -> Path:
    """The user's own plugin folder, which may not exist yet."""
    usual = platformdirs.user_data_path("ScoreDesk", appauthor=False, roaming=True)
    home = Path(os.environ.get("SCOREDESK_HOME", "")).expanduser()
    return (home if home.is_absolute() else usual) / "plugins"


def disabled_list() -> Path:
    """The file that names, one a line, the origins that are not to be imported."""
    return plugin_folder().with_name("disabled-plugins.txt")


def disabled_origins() -> set[str]:
    try:
        return set(disabled_list().read_text("utf-8-sig", "surrogateescape").splitlines())
    except OSError:
        return set()


def find_sources() -> list[Source]:
    """The built-in ones first, so that no other can take their ids; then packages; then files."""
    importlib.invalidate_caches()
    sources = [*_packages(), *_files_in(plugin_folder())]
    for entry in filter(None, os.environ.get(PATH_VARIABLE, "").split(os.pathsep)):
        folder = Path(os.path.expanduser(entry))  # noqa: PTH111 (Path's raises for an unknown user)
        if not folder.is_absolute():
            sources.append(_refused(entry, f"{PATH_VARIABLE} takes only full paths."))
        elif not os.path.isdir(folder):  # noqa: PTH112 (Path's raises for a forbidden folder)
            sources.append(_refused(entry, f"{PATH_VARIABLE} names it, but it is not a folder."))
        else:
            sources += _files_in(folder)
    return list({source.origin: source for source in sources}.values())


def _packages() -> list[Source]:
    # Python puts the current folder, or the running script's, on its path.
    script = getattr(sys.modules["__main__"], "__file__", None)
    nearby = {os.path.realpath(place) for place in (".", Path(script or ".").parent)}
    nearby.discard(os.path.realpath(Path(platformdirs.__file__).parents[1]))  # the libraries' own
    path = [entry for entry in sys.path if os.path.realpath(entry) not in nearby]
    sources = [
        Source(point.value, point.load, built_in=True)
        if package.name == PROJECT
        else Source(point.value, point.load, partial(_forget, point))
        for package in metadata.distributions(path=path)
        for point in package.entry_points.select(group=PROJECT)
    ]
    return sorted(sources, key=lambda source: (not source.built_in, source.origin))


def _forget(point: metadata.EntryPoint) -> None:
    for name in list(sys.modules):
        if f"{name}.".startswith(f"{point.module}."):
            del sys.modules[name]


def _files_in(folder: Path) -> list[Source]:
    try:
        paths = sorted(folder.resolve().iterdir())
    except FileNotFoundError:
        return []
    except OSError as error:
        return [_refused(str(folder), f"The folder cannot be read: {error.strerror}.")]
    return [
        Source(str(path), partial(_run_file, path))
        for path in paths
        if path.suffix.casefold() == ".py" and not path.name.startswith(("_", "."))
    ]


def _run_file(path: Path) -> ModuleType:
    """Run a file under a name of its own, so that a `random.py` hides no library."""
    module = ModuleType(f"scoredesk_file_{hashlib.sha256(bytes(path)).hexdigest()[:16]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and numba look a module up by name
    # From the source: cached bytecode would miss an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _refused(origin: str, cause: str) -> Source:
    def refuse() -> NoReturn:
        raise ScoreDeskError(cause)

    return Source(origin, refuse)
