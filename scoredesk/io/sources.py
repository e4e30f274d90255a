"""Tying a project to its data file."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.values import Values, as_values
from scoredesk.io.atomic import replacing
from scoredesk.io.tables import DataTable, load_table
from scoredesk.io.tables.cells import Watch, unwatched
from scoredesk.io.tables.columnar import CLEAN
from scoredesk.io.tables.own_copy import has_typed_numbers, stored, stored_with_order
from scoredesk.project.input_schema import frame_schema
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import DataSource, Project

NO_ROWS = (
    "This card has been given no data. Import it again with data and a target, or into a project "
    "that has them."
)


def open_source(
    path: Path, options: ReadOptions, watch: Watch = unwatched
) -> tuple[DataTable, DataSource]:
    """Read a data file, and describe it for a project."""
    table = load_table(path, options, watch)
    return table, describe(table, path)


def describe(table: DataTable, path: Path | None) -> DataSource:
    location = None if path is None else str(path.expanduser().resolve())
    digest, rows = fingerprint(table.frame), len(table.frame)
    schema = dict(table.schema) or frame_schema(table.frame)
    return DataSource(location, digest, rows, table.options, schema)


def describe_frame(frame: pd.DataFrame) -> DataSource:
    """For a project on a caller's frame, which has no file."""
    return DataSource(None, fingerprint(frame), len(frame), schema=frame_schema(frame))


def reopen_source(
    project: Project, path: Path, watch: Watch = unwatched
) -> tuple[DataTable, DataSource]:
    """Read a project's data from `path`, where it may have been saved again in another way."""
    found: list[tuple[DataTable, DataSource]] = []
    errors = []
    for options in _ways_to_read(project.data, path):
        try:
            table, source = open_source(path, options, watch)
        except ScoreDeskError as error:
            errors.append(error)
            continue
        if source.fingerprint == project.data.fingerprint:
            # Merely opening a project of version 1 must not change it.
            kept = options.version_1 or (project.data.schema and not table.schema)
            return table, replace(source, schema=project.data.schema) if kept else source
        # Other data is counted anew, so nothing is gained by reading it as version 1 did.
        if not options.version_1:
            found.append((table, source))
    if not found:
        raise errors[-1]
    return max(found, key=lambda pair: len(project.variables.keys() & pair[0].frame.columns))


def _ways_to_read(data: DataSource, path: Path) -> Iterable[ReadOptions]:
    same_format = Path(data.path or "").suffix == path.suffix
    sheet = data.options.sheet if same_format else None
    afresh = replace(data.options, sheet=sheet, encoding=None, separator=None, header_row=None)
    ways = (data.options, afresh)
    return dict.fromkeys((*ways, *(replace(way, version_1=False) for way in ways)))


def project_frame(project: Project) -> pd.DataFrame:
    """A project's data, which must be as it was when the project was saved."""
    if not project.data.rows:
        raise ScoreDeskError(NO_ROWS)
    if project.data.path is None:
        raise ScoreDeskError("This project has no data file.")
    path = Path(project.data.path)
    if not path.exists():
        raise ScoreDeskError(
            f"The project's data is no longer at {path}. "
            "Put it back, or open the project in the window to say where it went."
        )
    table, source = reopen_source(project, path)
    if source.fingerprint != project.data.fingerprint:
        raise ScoreDeskError(
            f"{path} has changed since the project was saved. "
            "Open the project in the window to recount its bins."
        )
    return table.frame


def with_data_beside(project: Project, frame: pd.DataFrame, path: Path) -> Project:
    """Write data that has no file beside the project at `path`, and point the project at it."""
    digest = fingerprint(frame)
    # Named by its content, so that it never replaces the data of a project saved earlier.
    data = path.resolve().with_name(f"{path.stem}.data-{digest[-8:]}.parquet")
    if not data.exists():
        write_frame(frame, data)
    model = project.model
    if model is not None and model.fit_inputs.fingerprint == project.data.fingerprint:
        model = replace(model, fit_inputs=replace(model.fit_inputs, fingerprint=digest))
    source = replace(project.data, path=str(data), fingerprint=digest)
    return replace(project, data=source, model=model)


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """As Parquet that is read back with exactly these values, none of them cleaned."""
    import pyarrow.parquet

    columns = {str(name): stored_with_order(column) for name, column in frame.items()}
    with replacing(path) as draft:
        pyarrow.parquet.write_table(pa.table(columns, metadata={CLEAN: b"1"}), draft)


def fingerprint(frame: pd.DataFrame) -> str:
    """A digest of the names and values, the same however the file was saved."""
    with ThreadPoolExecutor(pa.cpu_count(), "scoredesk reading") as pool:
        digests = pool.map(_digest, (column for _, column in frame.items()))
        return f"sha256:{hashlib.sha256(b''.join(digests)).hexdigest()}"


def _digest(column: "pd.Series[Any]") -> bytes:
    digest = hashlib.sha256(f"{column.name}\0".encode(errors="replace"))
    if has_typed_numbers(column):
        values = as_values(column, numeric=True)
        digest.update(_number_bytes(values))
        if words := values.words:
            digest.update(_number_bytes(words))
            digest.update(repr(words.levels).encode())
    elif column.dtype.kind == "M":
        digest.update(np.array(column.dt.as_unit("us").astype("int64")).data)
    else:
        text = stored(column).cast(pa.large_string()).fill_null("")
        if isinstance(text, pa.ChunkedArray):
            text = text.combine_chunks()
        digest.update(pc.binary_length(text).to_numpy().data)
        whole = pa.LargeListArray.from_arrays([0, len(text)], text)
        digest.update(pc.binary_join(whole, pa.scalar("", pa.large_string()))[0].as_buffer())
    return digest.digest()


def _number_bytes(values: Values) -> memoryview:
    numbers = values.numbers + 0.0
    # One NaN and one zero, whichever bit patterns the reader gave.
    numbers[np.isnan(numbers)] = np.nan
    return numbers.data
