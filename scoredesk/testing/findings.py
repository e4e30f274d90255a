"""What the two suites share: made-up targets, the options to try, and the report of faults."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import OptionValue
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.plugin_host.declarations import check_declaration, checked_options
from scoredesk.plugin_host.faults import PLUGIN_FAULTS, Plugin, Refusal, describe

ROWS = 400
CLASSES = ("low", "medium", "high")
_MOST_SHOWN = 8


class Findings:
    """Each distinct fault, with the first case that showed it. A refusal is none."""

    def __init__(self, plugin: Plugin, base: type) -> None:
        try:
            check_declaration(plugin, base)
        except ScoreDeskError as error:
            raise AssertionError(str(error)) from error
        self._id = plugin.id
        self._cases: dict[str, str] = {}
        self._first: BaseException | None = None
        self._refusal = ""

    @contextmanager
    def case(self, title: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self._refusal = self._refusal or str(refusal)
        except PLUGIN_FAULTS as error:
            self._cases.setdefault(describe(error), title)
            self._first = self._first or error

    def report(self, served: bool) -> None:
        """`served` says whether the plugin has given any result."""
        if self._refusal and not served:
            self._cases[self._refusal] = "every case"
        if self._cases:
            lines = [f"- {fault} [{case}]" for fault, case in self._cases.items()]
            text = "\n".join([f"{self._id} does not conform:", *lines[:_MOST_SHOWN]])
            raise AssertionError(text) from self._first


def require(holds: object, fault: str) -> None:
    if not holds:
        raise ScoreDeskError(fault)


def option_sets(plugin: Plugin, given: Mapping[str, object]) -> list[dict[str, OptionValue]]:
    """The options as given, and then with each other choice or switch that was left open."""
    first = checked_options(plugin.options, given, plugin.id)
    return [first] + [
        first | {option.name: value}
        for option in plugin.options
        for value in ((True, False) if isinstance(option.default, bool) else option.choices)
        if option.name not in given and value != option.default
    ]


def outcome_of(kind: Kind, risk: Floats, random: np.random.Generator) -> Outcome:
    """A noisy target that rises with `risk`, which is about standard normal."""
    latent = risk + random.normal(size=len(risk))
    if kind is Kind.CONTINUOUS:
        return Outcome(kind, 100 + 10 * latent)
    if kind is Kind.BINARY:
        return Outcome(kind, (latent > 0.8).astype(np.float64))
    return Outcome(kind, np.digitize(latent, [-0.5, 1]).astype(np.float64), classes=CLASSES)
