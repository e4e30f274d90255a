"""A caller's frame as scores, as WoE or as bins. Its cells are read by the input schema."""

from collections.abc import Mapping, Sequence

import pandas as pd

from scoredesk.core.arrays import Ints
from scoredesk.core.binning import Binning
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.target import Kind
from scoredesk.core.values import as_values
from scoredesk.io.new_rows.by_schema import SchemaReader
from scoredesk.model.scoring import ScoreColumns, Scorer
from scoredesk.project.fitted_model import check_columns
from scoredesk.project.freshness import current_model
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import Project

# New columns on the frame's own index, and what needs the analyst's attention.
Added = tuple[pd.DataFrame, list[str]]


def score_frame(
    project: Project, frame: pd.DataFrame, extras: ScoreColumns, options: ReadOptions
) -> Added:
    scorer = Scorer(project, extras)
    rows, repairs = _for_model(project, frame, options)
    scores = pd.DataFrame(scorer.columns(rows), index=frame.index, copy=False)
    return scores, [*repairs, *scorer.notices]


def woe_table(
    project: Project, frame: pd.DataFrame, names: Sequence[str], options: ReadOptions
) -> Added:
    """Each cell as the WoE that a model would use for its bin."""
    binnings = _binnings(project, names)
    if any(binning.tally.kind is not Kind.BINARY for binning in binnings.values()):
        raise ScoreDeskError("WoE needs a binary target. Any target has `bin_labels`.")
    assigned, notices = _assigned(project, frame, binnings, options)
    columns = {name: binnings[name].tally.encoding[bins] for name, bins in assigned.items()}
    return pd.DataFrame(columns, index=frame.index, copy=False), notices


def label_table(
    project: Project, frame: pd.DataFrame, names: Sequence[str], options: ReadOptions
) -> Added:
    """Each cell as the label of its bin. The categories keep the order of the bins."""
    binnings = _binnings(project, names)
    assigned, notices = _assigned(project, frame, binnings, options)
    columns = {
        name: pd.Categorical.from_codes(bins, pd.Index(binnings[name].bins.labels))
        for name, bins in assigned.items()
    }
    return pd.DataFrame(columns, index=frame.index, copy=False), notices


def read_for_bins(
    project: Project, frame: pd.DataFrame, binnings: Mapping[str, Binning], options: ReadOptions
) -> Added:
    """The raw columns behind these variables, with their cells read as they were in training."""
    reader = _reader_for(project, binnings, options)
    return _checked(reader, reader.raw_from_frame(frame))


def _reader_for(
    project: Project, binnings: Mapping[str, Binning], options: ReadOptions
) -> SchemaReader:
    return SchemaReader(project, options, bins={name: one.bins for name, one in binnings.items()})


def unseen_notices(name: str, binning: Binning, assigned: Ints) -> list[str]:
    """Of rows in bins that no training row was in, such as that of unseen categories."""
    unseen = assigned[binning.tally.count[assigned] == 0]
    if not len(unseen):
        return []
    rows = "1 row falls" if len(unseen) == 1 else f"{len(unseen):,} rows fall"
    where = ", ".join(binning.bins.label(int(at)) for at in sorted(pd.unique(unseen)))
    return [f"{name!r}: {rows} in a bin that had no training rows: {where}."]


def _for_model(project: Project, frame: pd.DataFrame, options: ReadOptions) -> Added:
    named = frame.rename(columns=str)
    check_columns(current_model(project).raw_names, list(named.columns))
    reader = SchemaReader(project, options)
    return _checked(reader, reader.from_frame(named))


def _checked(reader: SchemaReader, rows: pd.DataFrame) -> Added:
    reader.check()
    return rows, reader.notices


def _binnings(project: Project, names: Sequence[str]) -> dict[str, Binning]:
    found = {name: binning for name in names if (binning := project.variable(name).current)}
    if without := [name for name in names if name not in found]:
        raise ScoreDeskError(f"There are no bins for {listed(without)}.")
    return found


def _assigned(
    project: Project, frame: pd.DataFrame, binnings: Mapping[str, Binning], options: ReadOptions
) -> tuple[dict[str, Ints], list[str]]:
    named = frame.rename(columns=str)
    reader = _reader_for(project, binnings, options)
    if absent := [name for name in reader.needed if name not in named.columns]:
        raise ScoreDeskError(f"The data lacks {listed(absent)}. Name the variables that you want.")
    check_columns(reader.needed, list(named.columns))
    rows, notices = _checked(reader, reader.from_frame(named))
    assigned = {}
    for name, binning in binnings.items():
        bins = binning.bins
        assigned[name] = bins.assign(as_values(rows[name], numeric=bins.numeric, words=True))
        notices += unseen_notices(name, binning, assigned[name])
    return assigned, notices
