"""What sets a recalibrated card apart from its original, which no measure of ranking shows."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from scoredesk.evaluation.calibration.figures import MEAN_PD, cell, write_rate
from scoredesk.evaluation.calibration.recalibration import contrast
from scoredesk.project.recalibration import Recalibration
from scoredesk.project.state import Project
from scoredesk.sdk import Predictions
from scoredesk.sdk.tables import Cell


def recalibration_notes(models: Mapping[str, Project]) -> list[str]:
    return [
        f"{name} ranks as {record.original} did, and differs in its PDs. {contrast(record)}"
        for name, record in _recalibrated(models).items()
    ]


def calibration_columns(
    models: Mapping[str, Project], predictions: Mapping[str, Mapping[str, Predictions]]
) -> dict[str, dict[str, Cell]]:
    """Where a model is recalibrated, each model's mean PD on the last of the samples."""
    if not (predictions and _recalibrated(models)):
        return {}
    sample, found = list(predictions.items())[-1]
    column = {}
    for name, one in found.items():
        if name not in models or not models[name].scaling.gives_odds:
            continue
        about = f"{MEAN_PD.help} {sample}: {write_rate(one.actual.mean)} of the rows are bad."
        mean = float(np.average(one.predicted, weights=one.actual.weights))
        column[name] = cell(replace(MEAN_PD, help=about), mean)
    return {f"{MEAN_PD.title}, {sample[0].lower()}{sample[1:]}": column}


def _recalibrated(models: Mapping[str, Project]) -> dict[str, Recalibration]:
    return {
        name: one.model.recalibrations[-1]
        for name, one in models.items()
        if one.model and one.model.recalibrations
    }
