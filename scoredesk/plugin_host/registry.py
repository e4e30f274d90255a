"""The plugins in use. One that is broken, or that repeats an id, is named and harms no other."""

import sys
import threading
import traceback
from collections.abc import Callable, Collection
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pluggy

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.limits import Method
from scoredesk.core.target import Kind
from scoredesk.plugin_host.calling import enrol
from scoredesk.plugin_host.declarations import check_declaration
from scoredesk.plugin_host.discovery import (
    PROJECT,
    Source,
    disabled_origins,
    find_sources,
    short_name,
)
from scoredesk.plugin_host.faults import PLUGIN_FAULTS, Plugin, describe, own_line, places_of
from scoredesk.sdk import Binner, Evaluator, hookspecs

# Ample for heavy libraries on a slow disk. Past it, ScoreDesk goes on without that plugin.
IMPORT_SECONDS = 30.0
_HOST_PACKAGES = (PROJECT, "pluggy", "importlib")


@dataclass(frozen=True)
class LoadFailure:
    """`details` is the traceback through the plugin's own code, where there is one."""

    origin: str
    cause: str
    details: str = ""

    def __str__(self) -> str:
        return f"The plugin {self.origin} failed to load. {self.cause}"


_Offer: TypeAlias = list[Plugin] | LoadFailure


class Registry:
    """Binners and evaluators by id, where each came from, what failed to load, and what is off."""

    def __init__(self) -> None:
        self.binners: dict[str, Binner] = {}
        self.evaluators: dict[str, Evaluator] = {}
        self.origins: dict[Plugin, str] = {}
        self.failures: list[LoadFailure] = []
        self.disabled: list[str] = []
        self.sources: dict[str, Source] = {}
        self._offers: dict[str, _Offer] = {}
        self._scanning = threading.Lock()

    def load(self, origin: str, importer: Callable[[], object]) -> None:
        """Add what the module or object that `importer` returns offers through its hooks."""
        self._add(origin, _offer(origin, importer))

    def scan(self, reload: Collection[str] = ()) -> None:
        """Take up new and enabled plugins, drop the others, and import the named origins anew."""
        with self._scanning:
            sources, off = find_sources(), disabled_origins()
            found, offers = Registry(), {}
            for source in sources:
                origin = source.origin
                if origin in off or origin in reload:
                    source.forget()
                if origin in off:
                    continue
                known = origin in self._offers and origin not in reload
                offers[origin] = self._offers[origin] if known else _offer_in_time(source)
                found._add(origin, offers[origin])
            by_origin = {source.origin: source for source in sources}
            enrol({plugin: by_origin[origin] for plugin, origin in found.origins.items()})
            # Replaced whole, not changed in place, as other threads may be reading them.
            self.binners, self.evaluators = found.binners, found.evaluators
            self.origins, self.failures, self._offers = found.origins, found.failures, offers
            self.disabled = [source.origin for source in sources if source.origin in off]
            self.sources = by_origin

    def is_needed(self, origin: str) -> bool:
        """Whether it holds the default binner or a built-in evaluator, which must stay on."""
        source = self.sources.get(origin)
        return bool(source and source.built_in) and any(
            isinstance(plugin, Evaluator) or plugin.id == Method().binner
            for plugin, its_origin in self.origins.items()
            if its_origin == origin
        )

    @property
    def binners_in_order(self) -> list[Binner]:
        """The default one, and then by name those that look at the target before the others."""
        default = Method().binner
        return sorted(
            self.binners.values(), key=lambda one: (one.id != default, not one.supervised, one.name)
        )

    def binner(self, binner_id: str) -> Binner:
        if binner_id not in self.binners:
            raise self._absent("binner", binner_id, self.binners)
        return self.binners[binner_id]

    def evaluator(self, evaluator_id: str) -> Evaluator:
        if evaluator_id not in self.evaluators:
            raise self._absent("evaluator", evaluator_id, self.evaluators)
        return self.evaluators[evaluator_id]

    def evaluator_for(self, kind: Kind) -> Evaluator:
        """The first evaluator of a target kind, which is the built-in one."""
        for evaluator in self.evaluators.values():
            if evaluator.kind is kind:
                return evaluator
        raise ScoreDeskError(f"No evaluator for a {kind} target is installed.")

    def _absent(self, what: str, name: str, known: Collection[str]) -> ScoreDeskError:
        lacking = [(failure.origin, str(failure)) for failure in self.failures]
        lacking += [(origin, f"The plugin {origin} is disabled.") for origin in self.disabled]
        if own := [reason for origin, reason in lacking if short_name(origin) == name]:
            return ScoreDeskError(f"There is no {what} {name!r}. {own[0]}")
        reasons = [reason for _, reason in lacking]
        return ScoreDeskError(" ".join((str(not_found(what, name, known)), *reasons[:3])))

    def _add(self, origin: str, offer: _Offer) -> None:
        if isinstance(offer, LoadFailure):
            self.failures.append(offer)
            return
        for plugin in offer:
            known: dict[str, Any] = self.binners if isinstance(plugin, Binner) else self.evaluators
            if plugin.id in known:
                cause = f"The id {plugin.id!r} is taken by {self.origins[known[plugin.id]]}."
                self.failures.append(LoadFailure(origin, cause))
            else:
                known[plugin.id] = plugin
                self.origins[plugin] = origin


def _offer(origin: str, importer: Callable[[], object]) -> _Offer:
    # A manager each: a shared one would let one plugin's error abort every hook call.
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(hookspecs)
    hooks = {Binner: manager.hook.scoredesk_binners, Evaluator: manager.hook.scoredesk_evaluators}
    try:
        manager.register(importer(), origin)
        manager.check_pending()
        plugins: list[Any] = []
        for base, hook in hooks.items():
            for returned in hook():
                for plugin in [returned] if isinstance(returned, base | type) else returned:
                    check_declaration(plugin, base)
                    plugins.append(plugin)
        if not plugins:
            raise ScoreDeskError("It offers no binner and no evaluator through a @hookimpl.")
    except PLUGIN_FAULTS as error:
        return _failure(origin, error)
    return plugins


def _failure(origin: str, error: BaseException) -> LoadFailure:
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _HOST_PACKAGES
    ]
    cause = describe(error)
    if frames:
        # A module that failed to import is no longer in `sys.modules`.
        first = frames[0][0]
        root = Path(first.f_code.co_filename)
        root = root.parent if first.f_globals.get("__package__") else root
        cause += own_line(str(root), places_of(error))
    if not frames and not isinstance(error, SyntaxError):
        return LoadFailure(origin, cause)
    stack = traceback.StackSummary.extract(iter(frames)).format()
    return LoadFailure(origin, cause, "".join(stack + traceback.format_exception_only(error)))


class _Importer(threading.Thread):
    """A daemon, so that a plugin that never finishes loading does not keep Python from ending."""


def _offer_in_time(source: Source) -> _Offer:
    if source.built_in:
        return _offer(source.origin, source.load)
    late = f"It had not finished loading after {IMPORT_SECONDS:g} seconds."
    offers: list[_Offer] = [LoadFailure(source.origin, late)]
    importer = _Importer(
        target=lambda: offers.append(_offer(source.origin, source.load)), daemon=True
    )
    with redirect_stdout(sys.stderr):  # a stray print must not spoil a command's JSON
        importer.start()
        importer.join(IMPORT_SECONDS)
    return offers[-1]


_installed = Registry()


def installed() -> Registry:
    """The one registry of this process: built-in plugins, installed packages and dropped files."""
    if not _installed.sources:
        if isinstance(threading.current_thread(), _Importer):
            raise ScoreDeskError(
                "It bins or evaluates while it is imported. "
                'Put that under `if __name__ == "__main__":`.'
            )
        _installed.scan()
    return _installed
