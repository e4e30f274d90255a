"""The Data page's edits: the target, roles, types, special codes, samples, and other data."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import pandas as pd

from scoredesk.api.arguments import (
    AnyTable,
    Location,
    as_path,
    as_project_rows,
    column_names,
    is_location,
    level_names,
    one_of,
    refuse_unused,
    target_kind,
    warn_of,
)
from scoredesk.api.project.base import Rows, sole
from scoredesk.api.project.population import Population
from scoredesk.binning.evidence.validation import with_validation
from scoredesk.core.codes import as_codes
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import SplitBy
from scoredesk.data.choose_target import choose_target
from scoredesk.data.likely_codes import find_likely_codes, with_codes
from scoredesk.data.unmatched_codes import unmatched_notices
from scoredesk.io.tables import load_table
from scoredesk.jobs import edit_columns
from scoredesk.jobs.create import SplitChoices, choose_split
from scoredesk.jobs.open import (
    data_path,
    dataset_of,
    find_data,
    on_frame,
    read_again,
    with_sample_size,
)
from scoredesk.project import ordering, settings, state
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import ColumnType, Role


class SetUpEdits(Population):
    """After each, automatic bins are found anew where they must be, and hand-made ones counted."""

    @property
    def columns(self) -> pd.DataFrame:
        """A row for each column: role, type, and the reason for which it is ignored."""
        variables = self.project.variables
        rows = [(str(one.role), str(one.type), one.reason) for one in variables.values()]
        return pd.DataFrame(rows, list(variables), ["role", "type", "reason"])

    def set_target(
        self,
        name: str,
        event: Any = None,
        *,
        kind: str | None = None,
        exclude: Any = None,
        reason: str = "",
    ) -> Self:
        """Choose the target, with `event`, `kind` and `exclude` as for `new_project`."""
        self._check_column(name)
        target = choose_target(
            name,
            self._dataset.column(self.project, name),
            target_kind(kind),
            level_names(event),
            level_names(exclude),
        )
        project = edit_columns.adopt_target(self.project, self._dataset, target)
        return self._edited("choose target", project, reason, name)

    def set_role(
        self,
        names: str | Iterable[str],
        role: str,
        *,
        weight_kind: str | None = None,
        reason: str = "",
    ) -> Self:
        """Give one column, or several, a role.

        Parameters
        ----------
        names : str or list of str
        role : {"predictor", "ignored", "weight", "date", "group"}
        weight_kind : {"sampling", "counts"}, optional
            For a weight: whether 7 is one row that stands for 7, or 7 rows.
        """
        chosen, wanted = column_names(names), one_of(Role, "role", role)
        project = edit_columns.set_roles(self.project, self._dataset, chosen, wanted)
        if weight_kind is not None:
            if wanted is not Role.WEIGHT:
                refuse_unused(["weight_kind"], "the role is not that of the weight")
            project = settings.set_weight_kind(project, WeightKind(weight_kind))
        if self.project.target is not None and project.target is None:
            warn_of(["The project is left without a target: choose one with `set_target`."])
        return self._edited("change role", project, reason, sole(chosen))

    def set_type(self, names: str | Iterable[str], type: str, *, reason: str = "") -> Self:
        """Treat columns as a `"number"` or a `"category"`. For an order, see `set_order`."""
        chosen, wanted = column_names(names), one_of(ColumnType, "type", type)
        project = edit_columns.set_types(self.project, self._dataset, chosen, wanted)
        self._warn_of_lost_bins(project, chosen)
        return self._edited("change type", project, reason, sole(chosen))

    def set_order(self, name: str, levels: Iterable[object] | None, reason: str = "") -> Self:
        """Order a variable's levels from first to last or, with None, take their order away.

        A level that is not listed stands outside the order. Hand-made groups stay where they can.
        """
        self._check_column(name)
        project = ordering.set_order(self.project, name, levels)
        edit_columns.check_cells(self.project, self._dataset, name, ColumnType.CATEGORY)
        if project.target is not None:
            totals = self._dataset.totals(project, name)
            outside = [str(code) for code in totals.special]
            present = {*(totals.levels or ()), *outside}
            absent = [level for level in totals.order or () if level not in present]
            if absent and len(totals.values) < 2:
                raise not_found("level", absent[0], outside)
            if absent and outside:  # a whole scale may name levels without rows, but so does a typo
                warn_of([f"No training row has {listed(absent)}; {listed(outside)} stand outside."])
        self._warn_of_lost_bins(project, [name])
        return self._edited("set order", project, reason, name)

    def set_special(
        self, codes: Any, names: str | Iterable[str] | None = None, *, reason: str = ""
    ) -> Self:
        """Set the special codes, which get a bin each, in place of the present ones.

        Parameters
        ----------
        codes : value or list of values, or None
            Numbers, words, or ranges such as `"9997-9999"`. None returns the named columns to
            the project's codes.
        names : str or list of str, optional
            By default, every column that has no codes of its own.
        """
        project, chosen = self.project, column_names(names)
        wanted = None if codes is None else as_codes(codes)
        if names is None:
            project = settings.set_special(project, wanted or ())
        for name in chosen:
            project = settings.set_own_special(project, name, wanted)
        warn_of(unmatched_notices(project, self._dataset))
        return self._edited("set special codes", project, reason, sole(chosen))

    def likely_codes(self) -> dict[str, tuple[float, ...]]:
        """By variable, the values such as -999 that look like special codes and are not yet."""
        return find_likely_codes(self.project, self._dataset)

    def set_likely_codes_apart(self, reason: str = "") -> Self:
        """Make all the `likely_codes` special codes, and bin those variables again."""
        project = with_codes(self.project, self.likely_codes())
        return self._edited("set codes apart", project, reason)

    def set_split(self, split: str | None = None, *, reason: str = "", **how: Any) -> Self:
        """Divide the rows anew, by `split`, `seed`, `split_by` and the rest, as for `new_project`.

        The seed, the shares and the choice to stratify stay unless they are given. If rows that
        work rests on get into the test sample, its seal is broken: that is warned of, and the
        project and its reports say so.
        """
        present = self.project.split
        how = {"split": split, "seed": present.seed, **how}
        wanted = take_split_choices(how)
        if how:
            raise not_found("keyword", min(how), SPLIT_KEYWORDS)
        if wanted == SplitChoices(seed=wanted.seed, stratify=wanted.stratify):
            if present.column is not None and any(present.by_lot) and wanted.stratify is None:
                reseeded = settings.set_split(self.project, replace(present, seed=wanted.seed))
                return self._edited("change samples", reseeded, reason)
            if present.column is not None:
                raise ScoreDeskError(
                    f"{present.column!r} divides the rows. To draw them at random instead, "
                    'give shares such as "80/20".'
                )
            wanted = replace(wanted, shares=present.shares)
        if wanted.shares is not None and wanted == SplitChoices(wanted.shares, wanted.seed):
            wanted = replace(wanted, stratify=present.by is not SplitBy.RANDOM)
        chosen = choose_split(self.project, self._dataset.table(self.project), wanted)
        return self._edited("change samples", settings.set_split(self.project, chosen), reason)

    def hold_out_validation(self, reason: str = "") -> Self:
        """Hold out a quarter of the training rows, and bin again without them."""
        return self._edited("hold out", with_validation(self.project, self._dataset), reason)

    def recount(
        self,
        data: AnyTable | Location | None = None,
        *,
        sample_rows: int | None = None,
        reason: str = "",
        **reading: Any,
    ) -> Self:
        """Move the project to other data, or to where its own has gone.

        On other rows, hand-made bins are counted again, the rest are found anew, and the model
        needs a new fit. Rows that it had before stay in their samples.

        Parameters
        ----------
        data : path, or a pandas, polars or Arrow table, optional
            By default the project's own file, as it is today.
        sample_rows : int, optional
            Of a table that an engine counts, the rows to bring to hand from now on.
        **reading
            For a file, the overrides of `read_table`. By default it is read as before.
        """
        if data is not None and not is_location(data):
            sized = {} if sample_rows is None else {"sample_rows": sample_rows}
            refuse_unused(reading | sized, "the table has been read already")
            frame = as_project_rows(data)
            project, dataset = on_frame(self.project, frame), dataset_of(frame)
        else:
            path = data_path(self.project) if data is None else as_path(data)
            if self.project.data.engine is not None:
                refuse_unused(reading, "an engine reads the rows as it did before")
            wanted = self.project
            if sample_rows is not None:
                wanted = with_sample_size(wanted, int(sample_rows))
            if reading and path is not None:
                table = load_table(path, ReadOptions.given(reading))
                before = self._rows.dataset.frame if self._rows.dataset else pd.DataFrame()
                found = read_again(self.project, before, table, path)
            else:
                found = find_data(wanted, path)
            if found.problem:
                raise ScoreDeskError(found.problem) from found.cause
            warn_of(found.notices)
            project, dataset = found.recounted or found.project, found.dataset
        return replace(self, _rows=Rows(dataset))._edited("recount", project, reason)

    def _warn_of_lost_bins(self, retyped: state.Project, names: list[str]) -> None:
        before, after = self.project.variables, retyped.variables
        if lost := [n for n in names if before[n].hand_edited and not after[n].hand_edited]:
            warn_of(
                [f"The hand-made bins of {listed(lost)} do not fit the new type, and are gone."]
            )


SPLIT_KEYWORDS = (
    "split",
    "seed",
    "stratify",
    "hash_by",
    "split_by",
    "validation_from",
    "test_from",
    "validation_value",
    "test_value",
)


def take_split_choices(keywords: dict[str, Any]) -> SplitChoices:
    """Takes the `SPLIT_KEYWORDS` out of a caller's keywords."""
    shares, column = keywords.pop("split", None), keywords.pop("split_by", None)
    starts = [keywords.pop(name, None) for name in ("validation_from", "test_from")]
    marks = [level_names(keywords.pop(name, None)) for name in ("validation_value", "test_value")]
    stratify = keywords.pop("stratify", None)
    if not isinstance(seed := keywords.pop("seed", 1), Integral):
        raise ScoreDeskError(f"The seed must be a whole number, not {seed!r}.")
    # A date or a Timestamp starts with its day.
    days = [str(start or "").partition(" ")[0] for start in starts]
    return SplitChoices(
        None if shares is None else str(shares),
        int(seed),
        None if stratify is None else bool(stratify),
        None if column is None else str(column),
        validation_from=days[0],
        test_from=days[1],
        validation_values=tuple(marks[0]),
        test_values=tuple(marks[1]),
        hash_by=tuple(column_names(keywords.pop("hash_by", ()))),
    )
