"""A card that was made elsewhere, as a `Model`; and counting it on a project's training rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import tally_by
from scoredesk.core.master_scale import MasterScale
from scoredesk.core.model_settings import Scaling, Selection
from scoredesk.core.reasons import Coded, ReasonCodes
from scoredesk.core.samples import Sample, Split
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin
from scoredesk.model.card import current_card
from scoredesk.project.derived import Formulas
from scoredesk.project.fitted_model import Estimate, FitInputs, Model, Term
from scoredesk.project.freshness import current_model, fit_inputs_of, out_of_date
from scoredesk.project.inheritance import Inheritance, Written
from scoredesk.project.inherited_bins import no_counts
from scoredesk.project.input_schema import ColumnSchema
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress

_NEVER_COUNTED = FitInputs("", None, None, None, Split(), Selection())


@dataclass(frozen=True)
class GivenVariable:
    """`code` is its reason code, if it has one, and `bin_codes` are any bins' own, by number."""

    name: str
    bins: Bins
    written: Written
    code: str = ""
    bin_codes: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class GivenCard:
    """All that it takes to score. Only ScoreDesk's own cards have what follows the `scaling`."""

    variables: tuple[GivenVariable, ...]
    base_points: float
    scaling: Scaling
    formulas: Formulas = field(default_factory=Formulas)
    schema: dict[str, ColumnSchema] = field(default_factory=dict)
    cutoff: float | None = None
    wordings: dict[str, str] = field(default_factory=dict)
    grades: MasterScale | None = None

    @property
    def reason_codes(self) -> ReasonCodes:
        coded = [Coded(one.name, one.code) for one in self.variables if one.code]
        coded += [
            Coded(one.name, code, one.bins.contents(at))
            for one in self.variables
            for at, code in one.bin_codes.items()
            if 0 <= at < one.bins.size
        ]
        in_order = sorted(coded, key=lambda one: (one.variable, one.bin))
        used = {one.code: self.wordings[one.code] for one in coded if one.code in self.wordings}
        return ReasonCodes(tuple(in_order), used)


def model_of(card: GivenCard, source: str, notices: tuple[str, ...] = ()) -> Model:
    """Without training counts. Its effects only restate the points as log-odds."""
    scaling = card.scaling
    terms = tuple(
        Term(
            one.name,
            one.bins,
            no_counts(one.bins),
            (0.0,) * one.bins.size,
            bin_effects=tuple(-(points or 0) / scaling.factor for points in one.written.points),
            written=one.written,
        )
        for one in card.variables
    )
    intercept = Estimate((scaling.offset - card.base_points) / scaling.factor)
    return Model(
        Kind.BINARY,
        _NEVER_COUNTED,
        (intercept,),
        terms,
        rows=0,
        mean=0.0,
        deviance=1.0,
        null_deviance=1.0,
        notices=notices,
        formulas=card.formulas,
        inherited=Inheritance(source, card.base_points),
    )


def with_counts(project: Project, dataset: Dataset, progress: Progress = no_progress) -> Project:
    """An inherited card with the totals of the present training rows. No point of it moves."""
    model, target = project.model, project.target
    if not (model and model.inherited and target and target.kind is Kind.BINARY):
        return project
    if out_of_date(project):
        return project
    keys = {term.name: ByBin(term.name, term.bins) for term in model.terms}
    found = dataset.condensed_each(project, [(key,) for key in keys.values()], progress)
    rows_by, training = (
        dict(zip(keys, found, strict=True)),
        dataset.census(project, progress).training,
    )

    def counted(term: Term) -> Term:
        rows = rows_by[term.name]
        assignment = rows.assignment(project)
        bins = rows.bin_numbers(project, keys[term.name])[assignment.rows(Sample.TRAINING)]
        tally = tally_by(bins, term.bins.size, assignment.training)
        return replace(term, tally=tally, encoding=tuple(tally.woe.tolist()))

    now = replace(
        model,
        fit_inputs=fit_inputs_of(project),
        terms=tuple(map(counted, model.terms)),
        rows=training.size,
        mean=float(training.mean),
    )
    return project if now == model else replace(project, model=replace(now, baseline=None))


def given_card(project: Project, schema: Mapping[str, ColumnSchema | None]) -> GivenCard:
    """The open model's card as another project would inherit it, with no figure of any row."""
    card, model, codes = current_card(project), current_model(project), project.reason_codes
    kept = {
        name: replace(own, damaged=(), bare=())
        for name in model.raw_names
        if (own := schema.get(name))
    }
    inputs = {
        name: replace(raw, schema=kept.get(name), span=None)
        for name, raw in model.formulas.inputs.items()
    }
    variables = tuple(
        GivenVariable(
            one.name,
            one.bins,
            Written(tuple(None if math.isnan(each) else each for each in one.points), one.best),
            codes.own(one.name),
            {
                at: code
                for at in range(one.bins.size)
                if (code := codes.own(one.name, one.bins.contents(at)))
            },
        )
        for one in card.characteristics
    )
    scaling = replace(card.scaling, as_written=True, score_range=None)
    formulas = Formulas(model.formulas.derived, inputs)
    return GivenCard(
        variables,
        card.base_points,
        scaling,
        formulas,
        kept,
        project.policy.cutoff,
        codes.wordings,
        project.grades,
    )
