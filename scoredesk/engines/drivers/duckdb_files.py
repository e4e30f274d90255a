"""Parquet and CSV files, read by DuckDB within this process."""

import glob
import shutil
import tempfile
import weakref
import zlib
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from scoredesk.core.errors import ScoreDeskError
from scoredesk.engines.engine import Engine, EngineError, Stored, TableChanged, TableName, Work
from scoredesk.engines.phrases import PHRASES
from scoredesk.io.new_rows.batches import open_batches, text_files
from scoredesk.io.tables import columnar
from scoredesk.io.tables.cells import Watch, opener
from scoredesk.io.tables.formats import naming_faults
from scoredesk.project.read_options import ReadOptions
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress
from scoredesk.runtime.stopping import on_stop

_SETTINGS = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    # Beyond this it works on disk. Its cache would fill all of it with the files themselves.
    "memory_limit": "1GB",
    "enable_external_file_cache": "false",
}
_STORED = {
    **dict.fromkeys(("TINYINT", "SMALLINT", "INTEGER", "BIGINT"), Stored.WHOLE),
    **dict.fromkeys(("UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"), Stored.WHOLE),
    **dict.fromkeys(("DOUBLE", "DECIMAL", "HUGEINT"), Stored.NUMBER),
    **dict.fromkeys(("DATE", "TIMESTAMP"), Stored.DATE),
    "FLOAT": Stored.FLOAT32,
    "BOOLEAN": Stored.TRUTH,
}
_IN_A_DAY = {"s": 86_400.0, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}


class DuckDbFiles(Engine):
    """A file or a folder as one table. `options` are as they were worked out from its text.

    Text is read once, as ScoreDesk reads it, into a temporary Parquet file that each scan uses.
    """

    dialect = "duckdb"

    def __init__(self, path: Path, options: ReadOptions, watch: Watch) -> None:
        super().__init__()
        self.options, self.notices = options, tuple[str, ...]()
        self._folder = Path(tempfile.mkdtemp(prefix="scoredesk-"))
        self.close = weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        on_stop(self.close)
        with naming_faults(path):
            if not path.exists():
                raise ScoreDeskError("There is no such file.")
            texts = text_files(path)
            parts = [] if texts else _parquet_parts(path)
            schema = pa.schema([]) if texts else columnar.stream_parquet(parts, options)[0]
        self._durations = {
            one.name: one.type.unit for one in schema if pa.types.is_duration(one.type)
        }
        if texts:
            self._files = [self._folder / "rows.parquet"]
            self._headers = self._copy_out(path, watch)
        else:
            self._files = [path / part.name if part.name else path for part in parts]
            self._headers = schema.names
        self._partitioned = any(part.keys for part in parts)
        self._stamps = self._stamp()
        self._sources = dict.fromkeys(texts, "") or {
            file: repr(part.keys) for file, part in zip(self._files, parts, strict=True)
        }
        self._digest: bytes | None = None
        self._database = duckdb.connect(
            config={**_SETTINGS, "temp_directory": str(self._folder / "work")}
        )
        folders = [path, self._folder]
        self._database.execute(
            f"SET GLOBAL TimeZone = 'UTC'; SET allowed_directories = {_listed(folders)};"
            f"SET allowed_paths = {_listed([*self._files, *map(_escaped, self._files)])};"
            "SET enable_external_access = false"
        )

    def _copy_out(self, path: Path, watch: Watch) -> list[str]:
        batches = open_batches(path, self.options)
        self.options, self.notices, names = batches.options, batches.notices, batches.names
        schema = pa.schema([(name, pa.string()) for name in names])
        with pyarrow.parquet.ParquetWriter(self._files[0], schema, write_statistics=False) as copy:
            for columns, share in batches.parts:
                copy.write_table(_without_empty_rows(pa.table(columns, names).cast(schema)))
                watch(share)
        return names

    def _stamp(self) -> list[tuple[int, int] | None]:
        found = (file.stat() if file.exists() else None for file in self._files)
        return [one and (one.st_size, one.st_mtime_ns) for one in found]

    def digest(self, progress: Progress) -> bytes:
        """Of the files' bytes, which are read ten times as quickly as their cells."""
        if self._digest is None:
            sums = map_on_cores(_checksum, list(self._sources), progress)
            self._digest = repr(sorted(zip(sums, self._sources.values(), strict=True))).encode()
        return self._digest

    def tables(self, progress: Progress = no_progress) -> list[TableName]:
        return [()]

    def source(self, table: TableName) -> str:
        files = (
            f"read_parquet({_listed(list(map(_escaped, self._files)))}, union_by_name = true, "
            f"binary_as_string = true, hive_partitioning = {self._partitioned}"
            f"{', hive_types_autocast = false' if self._partitioned else ''})"
        )
        # Parquet holds a duration as a bare count of its unit, and ScoreDesk reads it in days.
        say = PHRASES[self.dialect]
        in_days = ", ".join(
            f"{say.name(name)} / {say.literal(_IN_A_DAY[unit])} AS {say.name(name)}"
            for name, unit in self._durations.items()
        )
        return f"(SELECT * REPLACE ({in_days}) FROM {files})" if in_days else files

    def columns(self, table: TableName, progress: Progress = no_progress) -> dict[str, Stored]:
        if len({name.casefold() for name in self._headers}) < len(self._headers):
            raise ScoreDeskError("DuckDB cannot tell apart names that differ only in letter case.")
        listed = ", ".join(map(PHRASES[self.dialect].name, self._headers))
        kinds = self.fetch(f"DESCRIBE SELECT {listed} FROM {self.source(table)}", progress)
        return {
            name: _STORED.get(kind.split("(")[0].split("_")[0].split()[0], Stored.TEXT)
            for name, kind in zip(self._headers, kinds["column_type"].to_pylist(), strict=True)
        }

    def reading(self, sql: str) -> Work[pa.Table]:
        if self._stamp() != self._stamps:
            raise TableChanged(
                "The files have changed since they were opened. Open them again to recount."
            )
        cursor = self._database.cursor()

        def run() -> pa.Table:
            try:
                cursor.execute(
                    "SET enable_progress_bar = true; SET enable_progress_bar_print = false"
                )
                return cursor.sql(sql).to_arrow_table()
            except duckdb.Error as error:
                raise EngineError(f"DuckDB failed: {str(error).splitlines()[0]}") from error

        def share() -> float | None:
            percent = cursor.query_progress()
            return percent / 100 if percent >= 0 else None

        return Work(run, cursor.interrupt, share)


def _checksum(path: Path) -> tuple[int, int]:
    total = 0
    with naming_faults(path), path.open("rb") as file:
        while block := file.read(1 << 22):
            total = zlib.crc32(block, total)
        return file.tell(), total


def _parquet_parts(path: Path) -> list[columnar.Part]:
    if path.is_dir():
        return columnar.parts_in(path)
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            raise ScoreDeskError("DuckDB counts only Parquet and CSV files: save it as one.")
    return [columnar.Part(opener(path))]


def _without_empty_rows(rows: pa.Table) -> pa.Table:
    def empty(column: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.equal(column, "").fill_null(True)

    if not pc.any(empty(rows.column(0))).as_py():
        return rows
    return rows.filter(pc.invert(reduce(pc.and_, map(empty, rows.columns))))


def _escaped(path: Path) -> Path:
    """DuckDB takes each name for a pattern."""
    return Path(glob.escape(str(path)))


def _listed(paths: Sequence[Path]) -> str:
    return f"[{', '.join(PHRASES['duckdb'].literal(str(path)) for path in paths)}]"
