"""Parquet and Feather."""

import pyarrow as pa

from scoredesk.core.read_options import ReadOptions
from scoredesk.storage.tables import limits
from scoredesk.storage.tables.cells import Cells, Opener, Watch

# In the metadata of a table that ScoreDesk wrote for a project, to be read back just as it is.
CLEAN = b"scoredesk.clean"


def read_parquet(source: Opener, options: ReadOptions, watch: Watch) -> Cells:
    import pyarrow.parquet

    with source() as file:
        parquet = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
        schema, rows = parquet.schema_arrow, parquet.metadata.num_rows
        limits.check_size(rows, len(schema))
        step = min(max((1 << 21) // max(len(schema), 1), 2000), 1 << 16)
        parts = (
            (pa.table(batch), min(step * number / rows, 1))
            for number, batch in enumerate(parquet.iter_batches(step), 1)
        )
        return _cells(schema, limits.gathered(parts, watch), options)


def read_feather(source: Opener, options: ReadOptions, watch: Watch) -> Cells:
    with source() as file:
        feather = pa.ipc.open_file(file)
        count = feather.num_record_batches
        parts = ((pa.table(feather.get_batch(at)), (at + 1) / count) for at in range(count))
        return _cells(feather.schema, limits.gathered(parts, watch), options)


def _cells(schema: pa.Schema, columns: list[pa.ChunkedArray], options: ReadOptions) -> Cells:
    clean, names = CLEAN in (schema.metadata or {}), schema.names
    # pandas stores an unnamed index as a column.
    kept = [at for at in range(len(columns)) if clean or not names[at].startswith("__index_level_")]
    return Cells([names[at] for at in kept], [columns[at] for at in kept], options, clean=clean)
