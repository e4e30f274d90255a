"""A project's whole report."""

from dataclasses import replace
from datetime import datetime
from importlib import metadata

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.outcome import WeightKind
from scoredesk.core.target import Kind, Target
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByValue
from scoredesk.evaluation.by_sample import evaluate_project
from scoredesk.evaluation.contest.verdict import compare_models, has_rivals
from scoredesk.model.card import Scorecard, current_card
from scoredesk.model.diagnostics import diagnose_model
from scoredesk.model.scored_rows import KeyedModel, model_groupings
from scoredesk.model.worth import worth_of_variables
from scoredesk.plugin_host.registry import installed
from scoredesk.project.candidates import standing_of
from scoredesk.project.fitted_model import Model, Status
from scoredesk.project.freshness import current_model, refit_notice
from scoredesk.project.state import Project
from scoredesk.report import results
from scoredesk.report.calibration import calibration_facts, calibration_section, grades_sections
from scoredesk.report.change_log import changes_section
from scoredesk.report.content import Block, Bullets, Facts, Notice, Report, Section
from scoredesk.report.contest import contest_section
from scoredesk.report.conventions import conventions, target_conventions
from scoredesk.report.data import data_name, data_section, date_column
from scoredesk.report.document import front_matter, sign_off_sections
from scoredesk.report.for_deployers import cases_sections
from scoredesk.report.formulas import formulas_sections
from scoredesk.report.held_out import held_out_groupings
from scoredesk.report.indeterminates import indeterminates_section
from scoredesk.report.inherited import (
    inherited_card_section,
    inherited_conventions,
    report_without_rows,
)
from scoredesk.report.model import (
    card_section,
    coefficients_section,
    correlation_section,
    selection_section,
)
from scoredesk.report.overrides import fallback_notes
from scoredesk.report.ratings import ratings_sections
from scoredesk.report.reasons import reason_sections
from scoredesk.report.rejects import rejects_fact, rejects_sections
from scoredesk.report.variables import bins_sections
from scoredesk.report.worth import contributions_section
from scoredesk.runtime.parallel import Progress, no_progress

_WEIGHTS = {
    WeightKind.SAMPLING: "The weights are sampling weights. Counts, shares and rates are weighted, "
    "and columns headed rows are not. Tests and intervals rest on the rows that were observed, "
    "through sandwich variances or each class's effective size.",
    WeightKind.COUNTS: "The weights are counts: a row of weight 7 is 7 rows in every figure, "
    "sample, test and interval.",
}


def stamp(project: Project) -> str:
    version, now = metadata.version("scoredesk"), datetime.now().astimezone()
    return f"Made by ScoreDesk {version} from {data_name(project)} on {now:%Y-%m-%d at %H:%M %z}."


def build_report(
    project: Project,
    dataset: Dataset | None,
    *,
    bins_only: bool = False,
    outline: bool = False,
    progress: Progress = no_progress,
) -> Report:
    """A model that is out of date is refused, unless the report is to hold the bins only.

    Without the data, the parts that need rows are left out, and the report says so. An `outline`
    has every section, but not the figures that take many fits, nor the lists of all the bins.
    """
    target = project.target
    if target is None and project.model and project.model.inherited:
        return report_without_rows(project, stamp(project))
    if target is None:
        raise ScoreDeskError("Choose a target first.")
    model = None if bins_only or project.model is None else current_model(project)
    card = current_card(project) if model and model.kind is Kind.BINARY and model.terms else None
    classes = target.classes.among(model.classes, target.excluded) if model else ()
    if dataset is not None:
        classes = dataset.assignment(project).outcome.classes
        _count_together(project, dataset, model, progress)
    draft = _Draft(project, dataset, outline, progress)
    draft.add_data(target, model)
    if model is not None:
        draft.add_model(model)
        if card is not None:
            draft.add_card(model, card)
        if model.terms and dataset is not None:
            draft.add_results(dataset, card)
        if card is not None:
            draft.sections += cases_sections(card, project.data, model.formulas)
    sections = (
        draft.summary(),
        *sign_off_sections(project.document),
        *draft.sections,
        changes_section(project, target.kind),
        *bins_sections(
            project, dataset, model.names if model else (), classes, progress, outline=outline
        ),
    )
    kind = "Scorecard" if card else "Model" if model else "Binning"
    title = project.document.title or f"{kind} report: {target.column}"
    return Report(title, stamp(project), sections)


def _count_together(
    project: Project, dataset: Dataset, model: Model | None, progress: Progress
) -> None:
    """What the sections will each ask for, so that an engine scans once for them all."""
    wanted = held_out_groupings(project, dataset)
    if date := date_column(project):
        wanted.append((ByValue(date),))
    if model and model.terms:
        wanted += model_groupings(project, KeyedModel.of(project))
    dataset.condensed_each(project, [(), *wanted], progress)


class _Draft:
    """Each part adds its sections, and what the summary is to say of them."""

    def __init__(
        self, project: Project, dataset: Dataset | None, outline: bool, progress: Progress
    ) -> None:
        self._project, self._dataset = project, dataset
        self._outline, self._progress = outline, progress
        self.sections: list[Section] = []
        self._facts: dict[str, str] = {}
        self._findings: list[Block] = []
        self._notices = _gaps(project, dataset, progress)

    def summary(self) -> Section:
        front, facts = front_matter(self._project.document), Facts(tuple(self._facts.items()))
        return Section("Summary", "", (*front, facts, *self._findings, *map(Notice, self._notices)))

    def add_data(self, target: Target, model: Model | None) -> None:
        project, facts = self._project, self._facts
        facts["Target"] = f"{target.column} ({target.kind})"
        facts["Candidates"] = f"{len(project.predictors):,} variables"
        if reviewed := sum(project.variables[name].reviewed for name in project.predictors):
            facts["Candidates"] += f", of which {reviewed:,} reviewed"
        facts |= rejects_fact(project)
        if model is None:
            facts["Model"] = "not in this report" if project.model else "none has been fitted"
        self.sections += [
            data_section(project, self._dataset, self._progress),
            *formulas_sections(project, model),
            _conventions_section(project, target, model),
            *rejects_sections(project, self._dataset, model),
        ]

    def add_model(self, model: Model) -> None:
        project, facts = self._project, self._facts
        facts["Model"] = f"{model.title}, with {len(model.terms):,} of them"
        if len(project.candidates) > 1:
            facts["Model's name"] = standing_of(project)
        if notice := refit_notice(project):
            facts["Candidates at the fit"] = f"{len(model.selection_results):,} variables"
            self._notices.append(notice)
        self._notices += model.notices
        if leaks := [one.name for one in model.selection_results if one.status is Status.LEAK]:
            facts["Left out as leaks"] = f"{listed(leaks, 10)}; see Selection for the reasons"
        if not model.inherited:
            self._add_fit(model)

    def _add_fit(self, model: Model) -> None:
        project, dataset, worth = self._project, self._dataset, None
        skipped = model.classes or project.pending or self._outline
        if dataset is not None and model.terms and not skipped:
            worth = worth_of_variables(project, dataset, self._progress)
        self.sections += [selection_section(model, project, worth), coefficients_section(model)]
        if model.kind is not Kind.BINARY:
            self.sections.append(contributions_section(model))
        if len(model.correlation) > 1:
            self.sections.append(correlation_section(model))

    def add_card(self, model: Model, card: Scorecard) -> None:
        project, (lowest, highest) = self._project, map(card.show, card.range)
        self._facts["Scores"] = f"{lowest} to {highest}; {card.scaling.direction}"
        self._facts |= calibration_facts(project)
        if model.inherited:
            self.sections.append(inherited_card_section(card, counted=model.counted))
        else:
            self.sections.append(card_section(card, project))
        self.sections += [*reason_sections(card, project.reason_codes), *grades_sections(project)]

    def add_results(self, dataset: Dataset, card: Scorecard | None) -> None:
        project, progress, sections = self._project, self._progress, self.sections
        comparison = evaluate_project(project, dataset, progress=progress)
        diagnostics = diagnose_model(project, dataset, progress)
        self._findings.append(results.headline(comparison))
        sections += results.evaluation_sections(comparison, project.policy)
        if project.document.ratings:
            sections += ratings_sections(comparison)
        if card is not None:
            self._facts["Cut-off"] = results.cutoff_fact(diagnostics, project.policy)
            sections.append(results.bands_section(project, diagnostics))
            sections.append(calibration_section(project, dataset, progress))
        if diagnostics.indeterminates:
            sections.append(indeterminates_section(diagnostics.indeterminates))
        sections.append(results.stability_section(diagnostics))
        if has_rivals(project):
            folded = not self._outline
            verdict = compare_models(project, dataset, installed(), progress, folded=folded)
            sections.append(contest_section(verdict))
            self._findings.append(replace(verdict.standings.table, title="Beside its rivals"))
        for found in diagnostics.stability.values():
            shift = found.score
            self._facts[f"PSI, {found.against.lower()}"] = f"{shift.psi:.4f}, {shift.reading}"


def _conventions_section(project: Project, target: Target, model: Model | None) -> Section:
    if model and model.inherited:
        stated = [*target_conventions(target), *inherited_conventions(project)]
    else:
        stated = [*conventions(target, fallback_notes(project))]
    if project.weight:
        stated.append(_WEIGHTS[project.weight_kind])
    return Section("Conventions", "How to read this report.", (Bullets("", tuple(stated)),))


def _gaps(project: Project, dataset: Dataset | None, progress: Progress) -> list[str]:
    gaps = []
    if dataset is None:
        gaps.append(
            "The data was not available, so samples, evaluation and stability are left out."
        )
    elif sealed := dataset.census(project, progress).sealed_count(project):
        gaps.append(
            f"The test sample is sealed: its {sealed:,} rows are in no figure or chart here."
        )
    if project.broken_seal:
        gaps.append(str(project.broken_seal))
    if waiting := len(project.pending):
        gaps.append(f"Variables left out because their bins are not up to date: {waiting:,}.")
    return gaps
