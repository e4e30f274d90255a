"""Parquet and Feather."""

import json
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.io.tables import encodings, limits
from scoredesk.io.tables.cells import Arrow, Cells, Opener, Tables, Watch, encoded, opener
from scoredesk.io.tables.columns import typed_numbers
from scoredesk.project.read_options import ReadOptions

# In the metadata of a table that ScoreDesk wrote for a project, to be read back just as it is.
CLEAN = b"scoredesk.clean"

_BYTES = (pa.binary(), pa.large_binary(), pa.binary_view())
_BLANK_KEY = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Part:
    """A Parquet file. `keys` are the columns that folders such as `year=2024` give to its rows."""

    source: Opener
    name: str = ""
    keys: Mapping[str, str | None] = field(default_factory=dict)


def parts_in(folder: Path) -> list[Part]:
    """The files of one table, as Spark, Dask and pyarrow write them."""
    if (folder / "_delta_log").exists():
        raise ScoreDeskError("It is a Delta table, whose files hold deleted rows too: export it.")
    parts = []
    for path in folder.rglob("*"):
        inner = path.relative_to(folder)
        hidden = any(name.startswith((".", "_")) for name in inner.parts)
        if hidden or not path.is_file() or not path.stat().st_size:
            continue
        with path.open("rb") as file:
            if file.read(4) != b"PAR1":
                raise ScoreDeskError(f"It is a folder, and {str(inner)!r} in it is not Parquet.")
        pairs = (map(unquote, name.split("=", 1)) for name in inner.parent.parts if "=" in name)
        keys = {key: None if value == _BLANK_KEY else value for key, value in pairs}
        parts.append(Part(opener(path), inner.as_posix(), keys))
    if not parts:
        raise ScoreDeskError("It is a folder with no Parquet files.")
    # part.2 comes before part.10.
    return sorted(parts, key=lambda part: re.sub(r"\d+", lambda n: n[0].zfill(20), part.name))


def read_parquet(parts: Sequence[Part], options: ReadOptions, watch: Watch) -> Cells:
    schema, rows, tables = stream_parquet(parts, options)
    limits.check_size(rows, len(schema))
    return _cells(schema, limits.gathered(tables, watch), options)


def stream_parquet(parts: Sequence[Part], options: ReadOptions) -> tuple[pa.Schema, int, Tables]:
    """The columns' names and types, the number of rows, and the rows."""
    schemas, rows = [], 0
    for part in parts:
        with part.source() as file:
            parquet = _parquet(file, options)
            schemas.append(_with_keys(parquet.schema_arrow.empty_table(), part).schema)
            rows += parquet.metadata.num_rows
    schema = _common_schema(schemas, parts)
    step = min(max((1 << 21) // max(len(schema), 1), 2000), 1 << 16)

    def tables() -> Tables:
        done = 0
        for part in parts:
            with part.source() as file:
                for batch in _parquet(file, options).iter_batches(step):
                    table = _with_keys(pa.table(batch), part)
                    if table.schema != schema:
                        table = _in_types(table, schema)
                    done += len(table)
                    yield table, done / rows

    plain_schema, plain_tables = _in_plain_types(schema, tables(), options)
    return plain_schema, rows, plain_tables


def _in_types(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """A part in the types of the whole, where its 32-bit 0.7 is still 0.7."""
    columns = table.select(schema.names).columns
    for at, (column, kind) in enumerate(zip(columns, schema.types, strict=True)):
        if column.type in (pa.float16(), pa.float32()) and column.type != kind:
            columns[at] = typed_numbers(column)
    return pa.table(columns, schema.names).cast(schema)


def _parquet(file: Any, options: ReadOptions) -> Any:
    import pyarrow.parquet

    # With a buffer, even one huge row group is read piece by piece.
    # In nanoseconds, Spark's timestamps would wrap around after the year 2262.
    unit = "ns" if options.version_1 else "us"
    return pyarrow.parquet.ParquetFile(
        file, buffer_size=1 << 16, pre_buffer=False, coerce_int96_timestamp_unit=unit
    )


def _with_keys(table: pa.Table, part: Part) -> pa.Table:
    for key, value in part.keys.items():
        if key not in table.schema.names:
            table = table.append_column(key, pa.repeat(pa.scalar(value, pa.string()), len(table)))
    return table


def _common_schema(schemas: list[pa.Schema], parts: Sequence[Part]) -> pa.Schema:
    if len(schemas) == 1:
        return schemas[0]
    for schema, part in zip(schemas, parts, strict=True):
        if unshared := sorted(set(schema.names) ^ set(schemas[0].names)):
            raise ScoreDeskError(
                f"Its files are not one table: only one of {parts[0].name!r} and {part.name!r} "
                f"has {listed(unshared, 3)}."
            )
    try:
        return pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException as error:
        raise ScoreDeskError(f"Its files are not one table ({error}).") from error


def read_feather(source: Opener, options: ReadOptions, watch: Watch) -> Cells:
    with source() as file:
        if file.read(4) == b"FEA1":
            limits.check_memory(2 * file.size())
            whole = _first_feather(file)
            schema, tables = whole.schema, iter([(whole, 1.0)])
        else:
            feather = pa.ipc.open_file(file)
            schema, count = feather.schema, feather.num_record_batches
            tables = ((pa.table(feather.get_batch(at)), (at + 1) / count) for at in range(count))
        schema, tables = _in_plain_types(schema, tables, options)
        return _cells(schema, limits.gathered(tables, watch), options)


def _first_feather(file: Any) -> pa.Table:
    import pyarrow.feather

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return pyarrow.feather.read_table(file)


def _in_plain_types(
    schema: pa.Schema, tables: Tables, options: ReadOptions
) -> tuple[pa.Schema, Tables]:
    """With text that was stored as bytes decoded, and pandas' periods as dates."""
    if options.version_1:
        return schema, tables
    first = next(tables, (schema.empty_table(), 1.0))
    as_text = [_is_text_in_bytes(column) for column in first[0].columns]
    encoding = encodings.known(options.encoding or "utf-8")

    def plain(table: pa.Table) -> pa.Table:
        for at, (declared, is_text) in enumerate(zip(schema, as_text, strict=True)):
            stored = table.column(at)
            column = _as_text(stored, encoding) if is_text else _dated(stored, declared)
            if column is not stored:
                table = table.set_column(at, declared.name, column)
        return table

    converted = ((plain(table), share) for table, share in chain([first], tables))
    return plain(first[0]).schema, converted


def _is_text_in_bytes(column: Arrow) -> bool:
    """Keys and pictures have control codes, which text has not."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if kind not in _BYTES:
        return False
    coded = pc.match_substring_regex(column.cast(kind).cast(pa.large_binary()), r"[\x01-\x08]")
    return bool((pc.mean(coded).as_py() or 0) < 0.1)


def _as_text(column: Arrow, encoding: str) -> Arrow:
    found = encoded(column)
    cells = found.dictionary.to_pylist()
    text = pa.array([cell.decode(encoding, "backslashreplace") for cell in cells], pa.string())
    return text.take(found.indices)


def _dated(column: Arrow, declared: pa.Field) -> Arrow:
    """A pandas period as its first moment; any other column as it is."""
    kind, about = declared.type, declared.metadata or {}
    # Until pandas has registered its types, pyarrow leaves their description in the metadata.
    if about.get(b"ARROW:extension:name") == b"pandas.period":
        unit = json.loads(about[b"ARROW:extension:metadata"])["freq"]
    elif getattr(kind, "extension_name", None) == "pandas.period":
        unit = kind.freq
    else:
        return column
    ordinals = column.cast(pa.int64()).fill_null(np.iinfo(np.int64).min).to_numpy()  # pandas' NaT
    return pa.array(pd.PeriodIndex.from_ordinals(ordinals, freq=unit).start_time.as_unit("us"))


def _order(column: Arrow) -> tuple[str, ...]:
    """The levels of an ordered dictionary of text, if all its chunks agree on their order."""
    kind = column.type
    if not (pa.types.is_dictionary(kind) and kind.ordered and "string" in str(kind.value_type)):
        return ()
    orders = {tuple(chunk.dictionary.to_pylist()) for chunk in column.chunks}
    fullest: tuple[str, ...] = max(orders, key=len)
    agreed = all(tuple(filter(set(order).__contains__, fullest)) == order for order in orders)
    return fullest if agreed else ()


def _cells(schema: pa.Schema, columns: list[Arrow], options: ReadOptions) -> Cells:
    clean = CLEAN in (schema.metadata or {})
    # pandas and Dask store an unnamed index as a column.
    kept = [
        (name, column)
        for name, column in zip(schema.names, columns, strict=True)
        if clean or not name.startswith(("__index_level_", "__null_dask_index__"))
    ]
    orders = {name: order for name, column in kept if len(column) and (order := _order(column))}
    headers, columns = [name for name, _ in kept], [column for _, column in kept]
    return Cells(headers, columns, options, clean=clean, orders=orders)
