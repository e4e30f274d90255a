import pytest
import xlsxwriter

from scoredesk.io.tables import load_table
from scoredesk.project.read_options import ReadOptions


@pytest.fixture
def load(tmp_path):
    """Save text or bytes and read them, checking that the resolved options read the same."""

    def save_and_load(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        table = load_table(path, ReadOptions(**options))
        assert load_table(path, table.options).frame.equals(table.frame)
        return table

    return save_and_load


@pytest.fixture
def column(load):
    """The values read from one column of cells, with None for a blank."""

    def read(cells, separator="\t", **options):
        rows = [f'{at}{separator}"{cell}"\n' for at, cell in enumerate(cells)]
        found = load(f"id{separator}x\n{''.join(rows)}", **options).frame["x"]
        return found.astype(object).where(found.notna(), None).tolist()

    return read


@pytest.fixture
def workbook(tmp_path):
    """The bytes of a workbook with the given rows on each sheet."""

    def build(corner=(0, 0), **sheets):
        path = tmp_path / "built.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    sheet.write_row(corner[0] + at, corner[1], row)
        return path.read_bytes()

    return build
