"""Bins found by an estimator's own parameters, for all variables and for each."""

from dataclasses import replace
from typing import Any

import pandas as pd

from scoredesk.api.arguments import level_names, method_with, refuse_unused, special_codes, warn_of
from scoredesk.api.estimators.training import Labels, as_dict, check_in_x, start
from scoredesk.api.estimators.weights import RowWeights
from scoredesk.api.project import Project
from scoredesk.core.codes import as_codes
from scoredesk.core.errors import listed
from scoredesk.core.limits import Method
from scoredesk.jobs.bin import bring_up_to_date
from scoredesk.jobs.create import SetUp
from scoredesk.plugin_host.registry import installed
from scoredesk.project.ignoring import IgnoredAs

Settings = dict[str, Any]

# A variable's settings say how it is read, or fix its bins, or else choose its method.
_READING = ("special", "order", "categorical")
_BY_HAND = ("cuts", "groups")


def with_new_bins(
    frame: pd.DataFrame, labels: Labels, weights: RowWeights | None, given: Settings
) -> Project:
    """`given` holds the binning parameters that are not at their defaults."""
    keywords = dict(given)
    own = _by_column(keywords.pop("variables", {}), list(frame.columns))
    special = keywords.pop("special", ())
    options = as_dict("binner_options", keywords.pop("binner_options", {}))
    method = method_with(Method(options=options, binner=keywords.pop("binner", "dp")), keywords)
    wanted = replace(_reading(special, own, list(frame.columns)), method=method, keep=list(own))
    state, dataset = start(frame, labels, weights, wanted)
    if dates := [
        name for name, one in state.variables.items() if one.reason is IgnoredAs.TEXT_DATE
    ]:
        warn_of([f"Dates held as text are left out: {listed(dates)}. `variables` can name them."])
    project = Project.of(bring_up_to_date(state, dataset, installed()), dataset)
    for name, settings in own.items():
        project = _with_own_bins(project, name, settings)
    return project


def _by_column(given: Any, columns: list[str]) -> dict[str, Settings]:
    own = as_dict("variables", given)
    check_in_x(own, columns)
    return {name: as_dict(f"the settings of {name!r}", one) for name, one in own.items()}


def _reading(special: Any, own: dict[str, Settings], columns: list[str]) -> SetUp:
    shared, codes = special_codes(special)
    check_in_x(codes, columns)
    categorical, ordered = [], {}
    for name, settings in own.items():
        if "special" in settings:
            codes[name] = (*codes.get(name, ()), *as_codes(settings["special"]))
        if "order" in settings:
            refuse_unused(settings.keys() & {"categorical"}, f"{name!r} is given an order")
            ordered[name] = level_names(settings["order"])
        if settings.get("categorical"):
            categorical.append(name)
    return SetUp(categorical=categorical, ordered=ordered, special=shared, own_special=codes)


def _with_own_bins(project: Project, name: str, settings: Settings) -> Project:
    method = {key: value for key, value in settings.items() if key not in _READING}
    if by_hand := next((key for key in _BY_HAND if key in method), None):
        bins = method.pop(by_hand)
        refuse_unused(method, f"the {by_hand} of {name!r} are given")
        return project.set_cuts(name, bins) if by_hand == "cuts" else project.set_groups(name, bins)
    pins = method.pop("pins", None)
    if method:
        project = project.rebin(name, **method)
    return project if pins is None else project.pin(name, pins)
