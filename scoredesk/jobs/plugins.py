"""Starting a new plugin, and turning plugins off and on."""

import os
from importlib.resources import files
from pathlib import Path
from string import Template

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.io.atomic import replacing
from scoredesk.plugin_host.declarations import check_id
from scoredesk.plugin_host.discovery import disabled_list, disabled_origins, short_name
from scoredesk.plugin_host.registry import Registry


def write_new_binner(binner_id: str, folder: Path, registry: Registry) -> Path:
    """Write a working binner with this id, and return its file."""
    check_id(binner_id)
    words = binner_id.replace("_", "-").split("-")
    path = folder / f"{'_'.join(words)}.py"
    if path.exists():
        raise ScoreDeskError(f"{path} exists already.")
    if binner_id in registry.binners:
        origin = registry.origins[registry.binners[binner_id]]
        raise ScoreDeskError(f"The id {binner_id!r} is taken by {origin}.")
    template = (files("scoredesk_resources") / "templates/binner.py.txt").read_text("utf-8")
    title = "".join(map(str.capitalize, words)).removesuffix("Binner") or "My"
    names = {"id": binner_id, "name": " ".join(words).capitalize(), "title": title}
    _write(path, Template(template).substitute(names))
    return path


def find_origin(name: str, registry: Registry) -> str:
    """The origin that a name stands for: a plugin's id, an origin, or its file's name or path."""
    origins = list(reversed(registry.sources))
    # A plugin that is disabled or broken has no id to go by, but is mostly named after it.
    known = {short_name(origin): origin for origin in origins}
    dropped = {Path(origin).name: origin for origin in origins if origin.endswith(".py")}
    known |= {file.removesuffix(".py"): origin for file, origin in dropped.items()} | dropped
    known |= {plugin.id: origin for plugin, origin in registry.origins.items()}
    for origin in (name, os.path.realpath(name)):
        if origin in registry.sources:
            return origin
    if name not in known:
        raise not_found("plugin", name, known)
    return known[name]


def set_enabled(origin: str, enabled: bool, registry: Registry) -> None:
    """Turn all the plugins of one origin on or off for this user, from the next scan on."""
    if not enabled and registry.is_needed(origin):
        raise ScoreDeskError(f"ScoreDesk needs {origin}, so it cannot be disabled.")
    off = disabled_origins() - {origin} if enabled else disabled_origins() | {origin}
    _write(disabled_list(), "".join(f"{line}\n" for line in sorted(off)))


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ScoreDeskError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def _write(path: Path, text: str) -> None:
    make_folder(path.parent)
    with replacing(path) as draft:
        draft.write_text(text, "utf-8", "surrogateescape")
