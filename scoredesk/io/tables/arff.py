"""Weka's and OpenML's ARFF: the columns' names, then rows with commas and either kind of quote."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.tables import encodings, limits
from scoredesk.io.tables.cells import Cells, Opener, Watch, text_tables
from scoredesk.project.read_options import ReadOptions

START = re.compile(rb"(?i)(\xef\xbb\xbf)?(\s|%[^\n]*\n)*@relation\s")

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)")
_CELL = re.compile(rf"\s*({_QUOTED}|[^,]*)\s*,")


def read_arff(source: Opener, options: ReadOptions, watch: Watch) -> Cells:
    encoding, notices = encodings.find_encoding(source, options)
    with encodings.decoding(encoding):
        file = encodings.as_utf8(source, encoding, watch)()
        with encodings.open_text(lambda: file) as text:
            lines = enumerate(map(str.strip, text), 1)
            headers = []
            for _, line in lines:
                if line.lower().startswith("@data"):
                    break
                if attribute := _ATTRIBUTE.match(line):
                    headers.append(_unquoted(attribute[1]))
            if not headers:
                raise ScoreDeskError("It is ARFF with no attributes.")
            tables = text_tables(_rows(lines, len(headers)), len(headers), file)
            columns = limits.gathered(tables, watch)
    if not columns:
        raise ScoreDeskError("It has no rows of data.")
    return Cells(headers, columns, replace(options, encoding=encoding), notices, decimal_seen=".")


def _rows(lines: Iterable[tuple[int, str]], width: int) -> Iterator[list[str]]:
    for number, line in lines:
        if line.startswith("{"):
            raise ScoreDeskError("It is sparse ARFF: save it as plain ARFF or as CSV.")
        if not line or line.startswith("%"):
            continue
        cells = [cell.strip() for cell in _CELL.findall(f"{line},")]
        if len(cells) != width:
            raise ScoreDeskError(
                f"Line {number:,} has {len(cells):,} values, but there are {width:,} attributes."
            )
        yield ["" if cell == "?" else _unquoted(cell) for cell in cells]


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(['\"\\%])", r"\1", cell[1:-1]) if re.fullmatch(_QUOTED, cell) else cell
