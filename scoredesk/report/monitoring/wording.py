"""What monitoring found, in sentences."""

from collections import Counter
from dataclasses import dataclass

from scoredesk.core.errors import listed
from scoredesk.core.target import Kind
from scoredesk.evaluation.monitoring.power import POWER
from scoredesk.evaluation.monitoring.results import Check, Level, Measure, Monitored, Period
from scoredesk.io.tables.cells import counted
from scoredesk.project.monitoring import Limit, PeriodBy
from scoredesk.report.monitoring.figures import POWERS, Line, actual_and_expected, scores_name
from scoredesk.sdk import Style

LEVELS = {
    Level.OK: "Within limits",
    Level.CHANCE: "Could be chance",
    Level.IMMATURE: "Immature",
    Level.WATCH: "Watch",
    Level.BREACH: "Breach",
}
_NO_ALARM = {
    Level.CHANCE: "It is past the limit, but so few rows could do that by chance.",
    Level.IMMATURE: "It is past the limit, but too many outcomes are yet to come.",
}
_IMMATURE = "Immature: too many outcomes are yet to come."
_LONGEST_LABEL = 60
_PSIS = (Measure.SCORE_PSI, Measure.VARIABLE_PSI)


@dataclass(frozen=True)
class Finding:
    """The worst and latest alarm on one figure."""

    check: Check
    subject: str
    text: str


def limit_names(kind: Kind) -> dict[Measure, tuple[str, str]]:
    """Each limit's title, and what it is held against."""
    power = POWERS[POWER[kind]].title
    scores = "Score" if kind is Kind.BINARY else "Prediction"
    return {
        Measure.SCORE_PSI: (f"{scores} PSI", "The PSI over the training sample's bands."),
        Measure.VARIABLE_PSI: ("Variable PSI", "The PSI over a variable's bins."),
        Measure.APPROVAL: (
            "Change in approval rate",
            "Either way from the training sample's, in percentage points.",
        ),
        Measure.BLANK_OR_UNSEEN: (
            "Rise in blank or unseen",
            "In a variable's share of such values, in percentage points.",
        ),
        Measure.POWER: (f"Fall in {power}", f"As a share of the held-out or training {power}."),
        Measure.CALIBRATION: (
            "Gap from expected",
            "Between the actual and the expected figure, as a share of the expected one.",
        ),
    }


def is_share(measure: Measure) -> bool:
    return measure not in _PSIS


def write_limit(measure: Measure, limit: Limit) -> tuple[str, str]:
    def write(size: float) -> str:
        return f"{100 * size:.6g}%" if is_share(measure) else f"{size:.6g}"

    return write(limit.watch), write(limit.breach)


def findings(found: Monitored) -> list[Finding]:
    alarms, first = found.alarms, dict[tuple[Measure, str], Check]()
    flagged = {(one.measure, one.variable, one.period) for one in alarms}
    for one in alarms:
        first.setdefault((one.measure, one.variable), one)

    def finding(check: Check) -> Finding:
        labels = (one.label for one in found.periods if one.label != check.period)
        others = [label for label in labels if (check.measure, check.variable, label) in flagged]
        text = f"{check.period}: {describe(found, check)}{_also_in(others)}"
        return Finding(check, subject_of(found, check), text)

    return list(map(finding, first.values()))


def _also_in(periods: list[str]) -> str:
    if len(periods) > 2:
        return f" Also in {len(periods)} other periods, from {periods[0]}."
    return f" Also in {' and '.join(periods)}." if periods else ""


def verdict(found: Monitored) -> str:
    counts = Counter(one.check.level for one in findings(found))
    breaches, watched = counts[Level.BREACH], counts[Level.WATCH]
    parts = [f"{breaches} breach{'es' if breaches > 1 else ''}"] if breaches else []
    parts += [f"{watched} to watch"] if watched else []
    doubtful = any(one.level is not Level.OK for one in found.checks.values())
    return ", ".join(parts) or ("No alarm" if doubtful else "Within every limit")


def scope(found: Monitored) -> str:
    periods, rows = found.periods, counted(found.whole.rows, "row")
    rows += "" if found.whole.known else " without outcomes"
    if len(periods) == 1:
        return f"{rows} in {periods[0].label}"
    return f"{rows} in {len(periods)} {found.by}s, {periods[0].label} to {periods[-1].label}"


def subject_of(found: Monitored, check: Check) -> str:
    subjects = {
        Measure.SCORE_PSI: scores_name(found),
        Measure.APPROVAL: "Approval rate",
        Measure.POWER: POWERS[POWER[found.kind]].title,
        Measure.CALIBRATION: "Actual / expected",
    }
    return check.variable or subjects[check.measure]


def describe(found: Monitored, check: Check) -> str:
    measure, period = check.measure, next(p for p in found.columns if p.label == check.period)
    if measure is Measure.SCORE_PSI:
        return f"PSI {check.value:.3f}. {cause_of_shift(found, period)}".rstrip()
    if measure is Measure.VARIABLE_PSI:
        shift = next(one.shift for one in period.variables if one.name == check.variable)
        at = int(shift.contribution.argmax())
        label = shift.labels[at]
        label = label if len(label) <= _LONGEST_LABEL else f"{label[:_LONGEST_LABEL]}…"
        then, now = (Style.PERCENT.write(s.share[at]) for s in (shift.expected, shift.actual))
        return f"PSI {check.value:.3f}, most from the bin {label}: {now}, against {then}."
    styles = {
        Measure.POWER: POWERS[POWER[found.kind]].style,
        Measure.CALIBRATION: actual_and_expected(found.kind)[0].style,
    }
    now, then = map(styles.get(measure, Style.PERCENT).write, (check.value, check.reference))
    if measure is Measure.CALIBRATION:
        return f"{actual_and_expected(found.kind)[0].title} {now}, where {then} was expected."
    if measure is Measure.BLANK_OR_UNSEEN:
        examples = found.unseen.get(check.variable)
        such = f" Unseen values include {listed(examples)}." if examples else ""
        return f"{now} blank or unseen, against {then} in training.{such}"
    if measure is not Measure.POWER:
        return f"{now}, against {then} in training."
    where = "on the held-out rows" if found.training.held_out else "in training"
    alike = ", over the same scores" if period.like_gini else ""
    return f"{now}, against {then} {where}{alike}."


def standing(found: Monitored, line: Line, period: Period) -> str:
    """How a figure stands to its limits, if it has any, whether or not it raised an alarm."""
    check = line.measure and found.check(period, line.measure, line.variable)
    if not check:
        if line.variable and line.places is not None:
            return cause_of_shift(found, period)
        return _IMMATURE if line.of_outcomes and not period.mature else ""
    watch, breach = write_limit(check.measure, getattr(found.settings.limits, check.measure))
    name = limit_names(found.kind)[check.measure][0]
    limits = _NO_ALARM.get(check.level, f"{name}: watch from {watch}, breach from {breach}.")
    return f"{LEVELS[check.level]}. {describe(found, check)} {limits}"


def cause_of_shift(found: Monitored, period: Period) -> str:
    """The variable behind the change in the mean score, or else the one that moved most."""
    now, then = period.mean_score, found.training.mean_score
    if now is None or then is None:
        return f"{max(period.variables, key=lambda one: one.shift.psi).name} moved most."
    side = 1 if now >= then else -1
    most = max(period.variables, key=lambda one: side * (one.points_shift or 0))
    pattern = "+z.1f" if found.kind is Kind.BINARY else "+z.3g"
    part = "" if found.fractional else f" ({most.points_shift:{pattern}})"
    return f"The mean moved by {now - then:{pattern}}, most through {most.name}{part}."


def notes_of(found: Monitored) -> list[str]:
    notes = list(found.notes)
    if waiting := [one.label for one in found.periods if one.known and not one.mature]:
        apart = ", and are left out of those for all periods" if found.whole.mature else ""
        notes.append(
            f"Immature: {listed(waiting, 4)}. Too many outcomes are yet to come, so the figures "
            f"that rest on them raise no alarm{apart}."
        )
    key, held_out = POWER[found.kind], found.training.held_out
    if held_out and found.whole.known and key in held_out.power:
        notes.append(
            f"A fall in {POWERS[key].title} is measured from "
            f"{POWERS[key].style.write(held_out.power[key].value)}, which the model had on "
            f"{counted(held_out.rows, 'held-out row')}."
        )
    if like := found.whole.like_gini:
        notes.append(
            "The rows with an outcome lack the riskiest scores, as after a cut-off, which lowers "
            f"the Gini. Without those, the earlier Gini is {Style.DECIMAL.write(like.value)}."
        )
    if found.by is not PeriodBy.FILE and len(found.sources) > 1:
        notes.append(f"The rows of {len(found.sources)} files are put together by their dates.")
    return notes
