"""What the window's slow results depend on, as values to compare. A review mark is in none."""

from scoredesk.data.dataset import assignment_key, open_rows_key
from scoredesk.project.freshness import fit_inputs_of, out_of_date
from scoredesk.project.state import Project


def screening(project: Project) -> object:
    """It takes every predictor's bins as they are."""
    predictors = ((name, project.variables[name]) for name in project.predictors)
    candidates = [(name, one.included, one.current, one.failure) for name, one in predictors]
    return assignment_key(project), fit_inputs_of(project), candidates


def scores(project: Project) -> object:
    """The model's scores for the rows that may be looked at."""
    model = project.model
    names = [term.bins.names for term in model.terms] if model else []
    return open_rows_key(project), model, names, project.scaling, bool(out_of_date(project))
