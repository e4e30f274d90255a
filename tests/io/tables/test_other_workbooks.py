"""xlsb and ods, which no library here writes: these are put together from their specifications."""

import struct

import pandas as pd
import pytest

from tests.io.tables.test_formats import CSV, ROWS, zipped

SHEETS = {"Cover": [["Loans of 2024"]], "贷款": [["Title"], *ROWS]}
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def ods(sheets):
    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        kind, held = "string", ""
        if isinstance(value, int | float):
            kind, held = "float", f'office:value="{value}"'
        elif not isinstance(value, str):
            kind, held = "date", f'office:date-value="{value}"'
        start = f'<table:table-cell office:value-type="{kind}" {held}>'
        return f"{start}<text:p>{value}</text:p></table:table-cell>"

    def table(name, rows):
        lines = (f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        return f'<table:table table:name="{name}">{"".join(lines)}</table:table>'

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    body = "".join(table(name, rows) for name, rows in sheets.items())
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest {spaces}/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f"{body}</office:spreadsheet></office:body></office:document-content>",
        }
    )


def xlsb(sheets):
    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128, value >> 7])

    def record(kind, content=b""):
        return number(kind) + number(len(content)) + content

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def cell(at, value):
        if isinstance(value, str):
            return record(6, struct.pack("<II", at, 0) + text(value))
        if isinstance(value, int | float):
            return record(5, struct.pack("<IId", at, 0, value))
        return record(5, struct.pack("<IId", at, 1, value.toordinal() - 693_594)) if value else b""

    def sheet(rows):
        size = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[-1]) - 1))
        lines = b"".join(
            record(0, struct.pack("<I13x", at)) + b"".join(map(cell, range(len(row)), row))
            for at, row in enumerate(rows)
        )
        return record(129) + size + record(145) + lines + record(146) + record(130)

    def relations(targets):
        listed = "".join(
            f'<Relationship Id="{name}" Type="{RELATION}/{kind}" Target="{target}"/>'
            for name, kind, target in targets
        )
        return f"<Relationships>{listed}</Relationships>"

    parts = {f"worksheets/sheet{at}.bin": rows for at, rows in enumerate(sheets.values())}
    listing = b"".join(
        record(156, struct.pack("<II", 0, at + 1) + text(f"r{at}") + text(name))
        for at, name in enumerate(sheets)
    )
    # The second style has Excel's built-in date format, number 14.
    styles = b"".join(record(47, struct.pack("<HH12x", 0, form)) for form in (0, 14))
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relations([("r", "officeDocument", "xl/workbook.bin")]),
            "xl/workbook.bin": record(131) + record(143) + listing + record(144) + record(132),
            "xl/_rels/workbook.bin.rels": relations(
                (f"r{at}", "worksheet", part) for at, part in enumerate(parts)
            ),
            "xl/styles.bin": record(278) + record(617, struct.pack("<I", 2)) + styles + record(279),
            **{f"xl/{part}": sheet(rows) for part, rows in parts.items()},
        }
    )


@pytest.mark.parametrize("build", [ods, xlsb])
def test_the_same_table_and_a_choice_of_sheet(load, build):
    table = load(build(SHEETS), f"data.{build.__name__}")
    pd.testing.assert_frame_equal(table.frame, load(CSV).frame)
    assert (table.sheets, table.options.sheet) == (("Cover", "贷款"), "贷款")
    other = load(build(SHEETS), f"data.{build.__name__}", sheet="Cover", header_row=0)
    assert other.frame.iat[0, 0] == "Loans of 2024"
