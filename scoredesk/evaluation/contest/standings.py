"""How each model and incumbent does on each sample, and whether it differs from the champion."""

from dataclasses import dataclass, replace

from scoredesk.evaluation.calibration.rivals import calibration_columns
from scoredesk.evaluation.contest.contenders import Contenders
from scoredesk.evaluation.evaluator_run import EvaluatorRun
from scoredesk.project.fitted_model import PValue
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Figure, Metric, Style, Table
from scoredesk.sdk.tables import Cell

_VARIABLES = Figure("variables", "Variables", Style.COUNT, "The variables in the model.")
_BINS = Figure("bins", "Bins", Style.COUNT, "Its bins that hold training rows, in all variables.")


@dataclass(frozen=True)
class Result:
    """The evaluator's chief metric on one sample; and the same, less the champion's."""

    metric: Metric
    lead: Metric | None = None
    p_value: Metric | None = None


@dataclass(frozen=True, eq=False)
class Standings:
    """`results` are by sample and then by name."""

    contenders: Contenders
    results: dict[str, dict[str, Result]]
    test_name: str

    @property
    def table(self) -> Table:
        """A row for each, tested on the sample that says most about new applicants."""
        contenders, deciding = self.contenders, self.contenders.deciding_sample
        chief = self._chief
        rows, calibrated = [], calibration_columns(contenders.models, contenders.predictions)
        for name in contenders.names:
            model = contenders.models.get(name)
            found = [results.get(name) for results in self.results.values()]
            figures = (
                replace(one.metric, key=f"{one.metric.key} {_in_title(sample)}") if one else ""
                for sample, one in zip(self.results, found, strict=True)
            )
            tested = _tested(found[-1]) if found and found[-1] else ("", "")
            levels = (column.get(name, "") for column in calibrated.values())
            rows.append((name, self._standing(name), *_size(model), *figures, *tested, *levels))
        samples = (f"{chief}, {_in_title(sample)}" for sample in self.results)
        header = ("Model", "Kind", "Variables", "Bins", *samples, "Lead", "p-value", *calibrated)
        about = (
            f"Lead is the {chief} less the champion's ({_in_title(deciding)}). "
            f"{self.test_name} gives the p-value."
        )
        if contenders.leaves_out_rows:
            about += " Only rows that every incumbent predicts are counted."
        return Table("models", "Models", header, tuple(rows), about if self.results else "")

    @property
    def tests(self) -> Table:
        rows = tuple(
            (name, sample, *_tested(result))
            for name in self.contenders.judged
            for sample, results in self.results.items()
            if (result := results[name]).lead
        )
        about = (
            f"The {self._chief} less the champion's. {self.test_name} gives the p-value. "
            "On the training rows, a model with more bins has an unfair lead."
        )
        header = ("Model", "Sample", "Lead", "p-value")
        return Table("tests", "Against the champion", header, rows, about)

    @property
    def _chief(self) -> str:
        every = (one.metric.title for results in self.results.values() for one in results.values())
        return next(every, "")

    def _standing(self, name: str) -> str:
        contenders = self.contenders
        if (project := contenders.models.get(name)) is None:
            return "Incumbent"
        parts = [project.model.short_name if project.model else "Model"]
        parts += ["recalibrated"] if project.model and project.model.recalibrations else []
        parts += ["champion"] if name == project.champion else []
        parts += [contenders.absent[name]] if name in contenders.absent else []
        return ", ".join(parts)


def judge(contenders: Contenders, run: EvaluatorRun, progress: Progress = no_progress) -> Standings:
    results: dict[str, dict[str, Result]] = {}
    champion = contenders.champion.champion
    for done, (sample, predictions) in enumerate(contenders.predictions.items()):
        metrics = {}
        for name, one in predictions.items():
            progress(done, len(contenders.predictions))
            evaluation = run.evaluate(one)
            metrics[name] = evaluation.metric((*evaluation.headline, evaluation.metrics[0].key)[0])
        results[sample] = {name: Result(metric) for name, metric in metrics.items()}
        for name in metrics.keys() - {champion} if champion in metrics else ():
            test = run.paired_test(*contenders.pair(sample, name, champion))
            lead = _lead(metrics[name], metrics[champion])
            results[sample][name] = Result(metrics[name], lead, _p_value(test))
    return Standings(contenders, results, run.evaluator.test_name)


def _lead(own: Metric, champion: Metric) -> Metric:
    lead = Figure("lead", "Lead", own.style, f"Its {own.title} less the champion's.")
    if own.value is None or champion.value is None:
        return lead.of(None, own.note or champion.note)
    return lead.of(own.value - champion.value)


def _p_value(test: tuple[Metric, ...]) -> Metric | None:
    found = next((one for one in test if one.key == "p_value"), None)
    return found and PValue(**vars(found))


def _tested(result: Result) -> tuple[Cell, Cell]:
    return result.lead or "", result.p_value or ""


def _size(project: Project | None) -> tuple[Cell, Cell]:
    if project is None or project.model is None:
        return "", ""
    terms = project.model.terms
    if not project.model.counted:
        return _VARIABLES.of(len(terms)), ""
    return _VARIABLES.of(len(terms)), _BINS.of(sum((term.tally.count > 0).sum() for term in terms))


def _in_title(sample: str) -> str:
    return sample[:1].lower() + sample[1:]
