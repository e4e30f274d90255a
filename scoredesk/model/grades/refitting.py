"""What becomes of a recalibration when its model is fitted again."""

from dataclasses import replace

from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.model.grades.recalibrate import Aim, applied, own_basis, recalibrated
from scoredesk.model.score_range import keep_in_range, on_scale
from scoredesk.project.fitted_model import Model
from scoredesk.project.recalibration import Adjust, Recalibration
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress

# The one recalibration that needs nothing but the project's own rows and no new judgement.
_AT_HAND = Adjust.RATE, Sample.TRAINING


def carried_over(
    earlier: Model | None, fitted: Project, dataset: Dataset, progress: Progress = no_progress
) -> Project:
    """`fitted`, with what still holds of the `earlier` model's recalibrations.

    The same fit keeps them all, and a long-run rate is met again. What was found for other points
    on other rows is dropped, and the model says so.
    """
    model, done = fitted.model, _own(earlier)
    if earlier is None or model is None or not done:
        return fitted
    holder, last = replace(fitted, model=earlier), done[-1]
    if (model.terms, model.intercepts) == (earlier.terms, earlier.intercepts):
        model = replace(model, recalibrations=done)
    elif model.terms and {(one.adjust, one.sample) for one in done} == {_AT_HAND}:
        plain = keep_in_range(with_refitted(holder, model))
        aim = Aim(Adjust.RATE, last.rate, last.points_moved)
        again = recalibrated(
            plain, own_basis(plain, dataset, Sample.TRAINING, progress), aim, progress
        ).model
        assert again is not None
        record = replace(again.recalibrations[-1], original="its own fit")
        model = replace(model, recalibrations=(record,))
    else:
        notice = (
            f"This fit is not recalibrated. The card that it replaces was {last}: recalibrate "
            "this one, if it should be too."
        )
        model = replace(model, notices=(*model.notices, notice))
    return with_refitted(holder, model)


def with_refitted(project: Project, model: Model | None) -> Project:
    """With a new fit in place of its model, on the scale that this calls for."""
    if model is None or _own(project.model) in ((), model.recalibrations):
        return replace(project, model=model)
    done = replace(without_recalibration(project), model=replace(model, recalibrations=()))
    for record in model.recalibrations:
        done = applied(on_scale(done, record.stated), record)
    return done


def without_recalibration(project: Project) -> Project:
    """The card as it was fitted. The cut-off and any score edges keep their applicants."""
    model, chosen, done = project.model, project.scaling, _own(project.model)
    if model is None or not done:
        return project
    for count, record in reversed(list(enumerate(done))):
        earlier = replace(model, recalibrations=done[:count])
        project = replace(on_scale(project, record.found), model=earlier, scaling=record.stated)
    rate, last = chosen.population_rate, done[-1]
    if replace(chosen, population_rate=last.found.population_rate) in (last.found, last.kept_scale):
        chosen = replace(project.scaling, population_rate=rate)
    return on_scale(project, chosen)


def _own(model: Model | None) -> tuple[Recalibration, ...]:
    """An inherited card's recalibration is only its scale, which a fit replaces."""
    return () if model is None or model.inherited else model.recalibrations
