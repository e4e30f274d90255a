"""What a model must remember of its formulas' raw columns, to read new rows as these were read."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from scoredesk.core.formula.tree import Column, Type
from scoredesk.data.dataset import Dataset
from scoredesk.data.formula_values import read_column
from scoredesk.project.derived import Formulas, RawInput
from scoredesk.project.formulas import formulas_among
from scoredesk.project.input_schema import MOST_DESCRIBED
from scoredesk.project.span import span_of
from scoredesk.project.state import Project


def fitted_formulas(project: Project, dataset: Dataset, names: Iterable[str]) -> Formulas:
    """The formulas of those of these variables that are derived."""
    formulas = formulas_among(project, names)
    if not formulas.derived:
        return formulas
    unsealed = np.flatnonzero(~dataset.sealed_in_frame(project))

    def described(name: str, raw: RawInput) -> RawInput:
        if raw.type is Type.DATE:
            return raw
        numbers = raw.type is Type.NUMBER
        texts = read_column(Column(name, Type.TEXT, among_numbers=numbers), dataset.frame)
        met = np.unique(texts.numbers[unsealed])
        levels = tuple((texts.levels or ())[int(at)] for at in met[~np.isnan(met)])
        raw = replace(raw, levels=levels if len(levels) <= MOST_DESCRIBED else ())
        if not numbers:
            return raw
        whole = read_column(Column(name, Type.NUMBER), dataset.frame).numbers
        return replace(raw, span=span_of(whole[unsealed], raw.bins, whole))

    inputs = {name: described(name, raw) for name, raw in formulas.inputs.items()}
    return replace(formulas, inputs=inputs)
