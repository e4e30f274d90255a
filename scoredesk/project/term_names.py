"""A model keeps its own bins, but a bin's name is no part of the fit: it follows the editor's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Protocol

from scoredesk.core.binning import Binning
from scoredesk.project.fitted_model import Model


class _Binned(Protocol):
    @property
    def binning(self) -> Binning | None: ...


def with_current_names(model: Model | None, variables: Mapping[str, _Binned]) -> Model | None:
    """The model itself, unless the bins of one of its variables are the same but for names."""
    if model is None:
        return None
    renamed = {
        term.name: replace(term, bins=now.bins)
        for term in model.terms
        if term.name in variables
        and (now := variables[term.name].binning)
        and now.bins.names != term.bins.names
        and now.bins == term.bins
    }
    if not renamed:
        return model
    return replace(model, terms=tuple(renamed.get(term.name, term) for term in model.terms))
