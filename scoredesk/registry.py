"""Finding plugins. One that is broken, or that repeats an id, is named and harms no other."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any, TypeVar

import pluggy

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.target import Kind
from scoredesk.sdk import Binner, Evaluator, hookspecs

_GROUP = "scoredesk"
_ID = re.compile(r"[a-z][a-z0-9_-]*")

Plugin = TypeVar("Plugin", Binner, Evaluator)

# A plugin that calls sys.exit must not take the analyst's unsaved work with it.
PLUGIN_FAULTS = (Exception, SystemExit)


@dataclass(frozen=True)
class LoadFailure:
    origin: str
    cause: str

    def __str__(self) -> str:
        return f"The plugin {self.origin} failed to load. {self.cause}"


class Registry:
    """Binners and evaluators by id, where each came from, and what failed to load."""

    def __init__(self) -> None:
        self.binners: dict[str, Binner] = {}
        self.evaluators: dict[str, Evaluator] = {}
        self.origins: dict[Binner | Evaluator, str] = {}
        self.failures: list[LoadFailure] = []

    def load(self, origin: str, importer: Callable[[], object]) -> None:
        """Add what the module or object that `importer` returns offers through its hooks."""
        # A manager each: a shared one would let one plugin's error abort every hook call.
        manager = pluggy.PluginManager(_GROUP)
        manager.add_hookspecs(hookspecs)
        try:
            manager.register(importer(), origin)
            manager.check_pending()
            for binners in manager.hook.scoredesk_binners():
                for binner in binners:
                    self._add(self.binners, Binner, binner, origin)
            for evaluators in manager.hook.scoredesk_evaluators():
                for evaluator in evaluators:
                    self._add(self.evaluators, Evaluator, evaluator, origin)
            if origin not in self.origins.values():
                raise ScoreDeskError("It offers no binner and no evaluator.")
        except PLUGIN_FAULTS as error:
            self.failures.append(LoadFailure(origin, describe(error)))

    def binner(self, binner_id: str) -> Binner:
        if binner_id not in self.binners:
            raise not_found("binner", binner_id, self.binners)
        return self.binners[binner_id]

    def evaluator(self, evaluator_id: str) -> Evaluator:
        if evaluator_id not in self.evaluators:
            raise not_found("evaluator", evaluator_id, self.evaluators)
        return self.evaluators[evaluator_id]

    def evaluator_for(self, kind: Kind) -> Evaluator:
        """The first evaluator of a target kind, which is the built-in one."""
        for evaluator in self.evaluators.values():
            if evaluator.kind is kind:
                return evaluator
        raise ScoreDeskError(f"No evaluator for a {kind} target is installed.")

    def _add(self, known: dict[str, Plugin], base: type[Any], plugin: Plugin, origin: str) -> None:
        if not isinstance(plugin, base):
            raise ScoreDeskError(f"Its hook returned {plugin!r}, not a {base.__name__} object.")
        if not _ID.fullmatch(plugin.id) or not plugin.name:
            raise ScoreDeskError(f"{plugin.id!r} needs a name, and an id like 'my-binner'.")
        if plugin.id in known:
            raise ScoreDeskError(
                f"The id {plugin.id!r} is taken by {self.origins[known[plugin.id]]}."
            )
        known[plugin.id] = plugin
        self.origins[plugin] = origin


def describe(error: BaseException) -> str:
    """A plugin's error in one line."""
    text = " ".join(str(error).split())
    return text if isinstance(error, ScoreDeskError) else f"{type(error).__name__}: {text}"


@cache
def installed() -> Registry:
    """The plugins of every installed package that declares a `scoredesk` entry point."""
    registry = Registry()
    # Ours first, so that no other package can take a built-in id.
    points = {
        (point.dist is None or point.dist.name != _GROUP, point.value): point
        for point in metadata.entry_points(group=_GROUP)
    }
    for _, point in sorted(points.items(), key=lambda item: item[0]):
        registry.load(point.value, point.load)
    return registry
