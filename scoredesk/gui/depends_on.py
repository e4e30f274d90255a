"""What the window's slow results depend on, as values to compare. A review mark is in none."""

from scoredesk.data.dataset import assignment_key, open_rows_key
from scoredesk.project.freshness import fit_inputs_of, out_of_date
from scoredesk.project.state import Project


def selection(project: Project) -> object:
    """Screening and fitting, which take every predictor's bins as they are."""
    predictors = ((name, project.variables[name]) for name in project.predictors)
    candidates = [(name, one.included, one.current, one.failure) for name, one in predictors]
    return assignment_key(project), fit_inputs_of(project), candidates


def cross_validation(project: Project) -> object:
    """Each fold finds its own bins, so of the project's only those made by hand count."""

    def recipe(name: str) -> object:
        variable = project.variables[name]
        if not variable.included:
            return None
        reading = variable.type, variable.order, project.special_for(name)
        if variable.hand_edited:
            return reading, variable.binning
        return reading, project.method_for(name), variable.pins

    recipes = {name: recipe(name) for name in project.predictors}
    return assignment_key(project), fit_inputs_of(project), project.scaling, recipes


def scores(project: Project) -> object:
    """The model's scores for the rows that may be looked at."""
    return open_rows_key(project), project.model, project.scaling, bool(out_of_date(project))
