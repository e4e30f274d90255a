"""The two hooks. They only hand over objects; the host calls those when it needs them."""

from collections.abc import Iterable

import pluggy

from scoredesk.sdk.binner import Binner
from scoredesk.sdk.evaluator import Evaluator

hookspec = pluggy.HookspecMarker("scoredesk")
hookimpl = pluggy.HookimplMarker("scoredesk")


@hookspec
def scoredesk_binners() -> Iterable[Binner]:  # type: ignore[empty-body]
    """Return this plugin's binners."""


@hookspec
def scoredesk_evaluators() -> Iterable[Evaluator]:  # type: ignore[empty-body]
    """Return this plugin's evaluators."""
