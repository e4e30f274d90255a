"""Choosing how rows are held out of training, and showing the samples that result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QAbstractItemView, QWidget

from scoredesk.core.codes import code_name, read_codes, write_codes
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import (
    Sample,
    Split,
    SplitBy,
    read_share,
    read_shares,
    read_start,
    write_percent,
)
from scoredesk.core.target import MOST_CLASSES, Kind, match_levels
from scoredesk.data.suggest_split import suggest_split
from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.fields import Choice, Number, Text
from scoredesk.gui.widgets.layout import column, form, label
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.project import settings
from scoredesk.project.state import ColumnType, Project, Role
from scoredesk.sdk import Style

_WAYS = {
    SplitBy.STRATIFIED: "Stratified",
    SplitBy.RANDOM: "Random",
    SplitBy.DATE: "Out of time",
    SplitBy.COLUMN: "By a column",
}
_HASHED_WAYS = {SplitBy.RANDOM: "Stable hash"} | {
    by: _WAYS[by] for by in (SplitBy.DATE, SplitBy.COLUMN)
}


class SamplesForm(QWidget):
    def __init__(self, changes: Changes) -> None:
        super().__init__()
        self._changes, self._session = changes, changes.session
        self.way = Choice(_WAYS, self._suggest, "Bins and models learn from training rows only.")
        self.shares = Text(
            "80/20",
            lambda text: self._set(
                lambda: dict(zip(("validation", "test"), read_shares(text), strict=True))
            ),
            "Training/test, such as 80/20; or 60/20/20 with a validation sample; or 100.",
        )
        self.seed = Number(
            0,
            999_999_999,
            lambda: self._set(lambda: {"seed": int(self.seed.value())}),
            "The same seed always draws the same samples.",
        )
        self.hash_by = Choice(
            {},
            lambda names: self._set(lambda: {"hash_by": names}),
            "Each row's sample follows from a hash of these columns, so a database draws the same "
            "one every time. Rows that are alike in them stay together, and no share is "
            "stratified. Where a column has the role of group, it is that one.",
        )
        self.column = Choice({}, lambda name: self._suggest(self._split.by, name))
        self.marks = {
            sample: Text(
                "none",
                lambda text, sample=sample: self._mark(sample, text),  # type: ignore[misc]
                f"The date from which rows are in the {sample} sample, such as 2011-07-01, or "
                "the column's values that mark them. A share, such as 25%, draws the sample at "
                "random from the rows that the column leaves for training.",
            )
            for sample in ("validation", "test")
        }
        self.weight_kind = Choice(
            {WeightKind.SAMPLING: "Sampling weights", WeightKind.COUNTS: "Counts of rows"},
            lambda kind: changes.apply(
                "change weights", lambda p: settings.set_weight_kind(p, kind)
            ),
            "A sampling weight of 7 is one observed row that stands for 7. A count of 7 is 7 "
            "observed rows, which are more evidence and are divided among the samples.",
        )
        self._form = form(
            {
                "Weights": self.weight_kind,
                "Split": self.way,
                "Shares": self.shares,
                "Column": self.column,
                "Validation": self.marks["validation"],
                "Test": self.marks["test"],
                "Hash of": self.hash_by,
                "Seed": self.seed,
            }
        )
        self.sizes = TableView("Samples")
        self.sizes.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.notice, self.seal = Banner(), Banner()
        heading = label("Samples", "heading")
        self.setLayout(column(heading, self._form, self.notice, self.sizes, self.seal, spacing=6))

    def refresh(self) -> None:
        project, split = self._session.project, self._split
        self._show_way()
        self.shares.show_value(split.shares)
        self.seed.show_value(split.seed)
        self._form.setRowVisible(self.shares, split.column is None)
        self._form.setRowVisible(self.seed, split.column is None or any(split.by_lot))
        for other in (self.column, *self.marks.values()):
            self._form.setRowVisible(other, split.column is not None)
        if split.column is not None:
            self.column.offer({name: name for name in _dividers(project, split.by)})
            self.column.show_value(split.column)
            marker = "a date" if split.by is SplitBy.DATE else "values"
            for sample, mark in self.marks.items():
                mark.setPlaceholderText(f"none: {marker}, or 25%")
                mark.show_value(_mark_text(split, sample))
        self.setEnabled(self._session.has_data)
        self.weight_kind.show_value(project.weight_kind)
        self._form.setRowVisible(self.weight_kind, project.weight is not None)
        assignment = self._session.assignment
        self.notice.show_notice(assignment.caveat(project) if assignment else "")
        self.seal.show_warning(str(project.broken_seal or ""))
        self._show_sizes()

    @property
    def _split(self) -> Split:
        return self._session.project.split

    def _show_way(self) -> None:
        project, split = self._session.project, self._split
        hashed = bool(split.hash_by) or project.data.sampled
        self.way.offer(_HASHED_WAYS if hashed else _WAYS)
        self.way.show_value(SplitBy.RANDOM if hashed and split.column is None else split.by)
        self._form.setRowVisible(self.hash_by, hashed and (not split.column or any(split.by_lot)))
        if hashed:
            present = (project.group,) if project.group and split.hash_by else split.hash_by
            raw = [
                (name,)
                for name, variable in project.variables.items()
                if not variable.formula and variable.role is not Role.TARGET
            ]
            self.hash_by.offer({names: ", ".join(names) for names in (present, *raw) if names})
            self.hash_by.show_value(present)
            self.hash_by.setEnabled(project.group is None or not split.hash_by)

    def _show_sizes(self) -> None:
        assignment, project = self._session.assignment, self._session.project
        self.sizes.setVisible(assignment is not None)
        if assignment is None:
            return
        kind, sizes = assignment.outcome.kind, assignment.shown_sizes(project)

        def weight(sample: Sample) -> str:
            # Where the goods weigh more than the bads, it would tell the event rate.
            if project.is_sealed(sample):
                return "sealed"
            return "" if sample is Sample.SET_ASIDE else f"{assignment.weights[sample]:,.0f}"

        def mean(sample: Sample) -> str:
            if project.is_sealed(sample):
                return "sealed"
            if sample is Sample.SET_ASIDE or kind is Kind.MULTICLASS:
                return ""
            style = Style.PERCENT if kind is Kind.BINARY else Style.AMOUNT
            return style.write(assignment.means[sample])

        digits = len(f"{assignment.outcome.size:,}")
        fields = [
            Field(
                "Sample",
                lambda sample: sample.name.replace("_", " ").capitalize(),
                tip=lambda sample: (
                    "Rows that are excluded or indeterminate, or lack a target, a weight or a "
                    "date. The Waterfall tab counts each."
                    if sample is Sample.SET_ASIDE
                    else ""
                ),
            ),
            Field("Rows", lambda sample: f"{sizes[sample]:,}", digits, True),
            Field(
                {Kind.BINARY: "Event rate", Kind.CONTINUOUS: "Mean"}.get(kind, ""),
                mean,
                8,
                True,
                "The test sample stays sealed until you open it on the Evaluate page.",
            ),
        ]
        if assignment.outcome.weighted:
            fields.insert(2, Field("Weight", weight, 7, True, "The sum of the rows' weights."))
        samples = [sample for sample in Sample if sizes[sample]]
        self.sizes.show_rows(fields, samples)
        self.sizes.fit_height(len(samples))

    def _set(self, fields: Callable[[], dict[str, Any]]) -> None:
        self._changes.apply(
            "change samples", lambda p: settings.set_split(p, replace(p.split, **fields()))
        )

    def _suggest(self, by: SplitBy, name: str | None = None) -> None:
        project = self._session.project
        frame = self._session.dataset.table(project)

        def suggested() -> Split:
            if by is not SplitBy.COLUMN or name is not None:
                return suggest_split(project, frame, by, name)
            # A column that marks samples has few values, which its first rows are enough to tell.
            few = {
                one: project.variables[one]
                for one in _dividers(project, by)
                if frame[one].head(1000).nunique() <= MOST_CLASSES
            }
            if not few:
                raise ScoreDeskError("No column has few enough values to mark the samples.")
            return suggest_split(Project(project.data, variables=few), frame, by, None)

        self._set_later(suggested)

    def _mark(self, sample: str, text: str) -> None:
        split, project, dataset = self._split, self._session.project, self._session.dataset

        def marked() -> Split:
            assert split.column is not None
            share, start, values = read_share(text), None, tuple[str, ...]()
            if split.by is SplitBy.DATE:
                start = None if share is not None else read_start(text)
            else:
                levels = dataset.values_in(project, split.column, numeric=False).levels or ()
                if share is None or text.strip() in levels:
                    named = map(code_name, read_codes(text))
                    share, values = None, match_levels(named, levels, split.column)
            changed: dict[str, Any] = {
                f"{sample}_from": start,
                f"{sample}_values": values,
                f"random_{sample}": share or 0.0,
            }
            return replace(split, **changed)

        self._set_later(marked)

    def _set_later(self, find: Callable[[], Split]) -> None:
        """For a split that takes a pass over a column to find."""

        def done(split: Split) -> None:
            self._changes.apply("change samples", lambda p: settings.set_split(p, split))

        def refused(error: ScoreDeskError) -> None:
            self._changes.banner.show_error(error)
            self.refresh()

        self._session.tasks.start("samples", "", lambda _: find(), done, refused)


def _mark_text(split: Split, sample: str) -> str:
    if share := getattr(split, f"random_{sample}"):
        return f"{write_percent(share)}% at random"
    start = getattr(split, f"{sample}_from")
    return f"from {start}" if start else write_codes(getattr(split, f"{sample}_values"))


def _dividers(project: Project, by: SplitBy) -> list[str]:
    """The columns by which rows can be divided in this way."""
    return [
        name
        for name, variable in project.variables.items()
        if (variable.type is ColumnType.DATE) == (by is SplitBy.DATE)
        and variable.role is not Role.TARGET
    ]
