"""Another project's bins, counted on the rows that an estimator is given."""

from dataclasses import replace

import pandas as pd

from scoredesk.api.arguments import warn_of
from scoredesk.api.estimators.training import Labels, start
from scoredesk.api.estimators.weights import RowWeights
from scoredesk.api.project import Project
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.jobs.bin import bring_up_to_date
from scoredesk.jobs.create import SetUp
from scoredesk.jobs.score_frame import read_for_bins
from scoredesk.plugin_host.registry import installed
from scoredesk.project import state
from scoredesk.project.formula_copies import computable, with_inputs
from scoredesk.project.formulas import formulas_among
from scoredesk.project.inherited_bins import own_scaling
from scoredesk.project.read_options import ScoringOptions


def with_kept_bins(
    frame: pd.DataFrame,
    labels: Labels,
    weights: RowWeights | None,
    source: state.Project,
    at_face_value: list[str],
) -> Project:
    """Of the source's included predictors, those that X has. Its cells are read as the source's."""
    included = {name for name in source.predictors if source.variables[name].included}
    binnings = {
        name: binning
        for name in computable(source, list(frame.columns))
        if name in included and (binning := source.variables[name].binning)
    }
    if not binnings:
        raise ScoreDeskError(
            f"X has none of the project's binned columns: {listed(source.predictors)}."
        )
    formulas = formulas_among(source, binnings)
    raw = formulas.raw_names(binnings)
    options = ScoringOptions(face_value_columns=tuple(n for n in at_face_value if n in raw))
    rows, notices = read_for_bins(source, frame, binnings, options)
    warn_of(notices)
    project, dataset = start(rows, labels, weights, SetUp(method=source.method), formulas.inputs)
    # Bins that are made by hand, and stale, are counted again but never moved.
    variables = {
        name: replace(
            source.variables[name],
            special=binning.bins.special,
            binning=replace(binning, hand_edited=True),
            stale=True,
            failure="",
        )
        for name, binning in binnings.items()
    }
    variables = with_inputs(variables, source, formulas)
    schema = {name: one for name, one in source.data.schema.items() if name in raw}
    reading = replace(project.data.options, day_first=source.data.options.day_first)
    project = replace(
        replace(project, fallbacks=source.fallbacks).with_variables(variables),
        data=replace(project.data, schema=project.data.schema | schema, options=reading),
        selection=source.selection,
        scaling=own_scaling(source.scaling),
        policy=source.policy,
    )
    return Project.of(bring_up_to_date(project, dataset, installed()), dataset)
