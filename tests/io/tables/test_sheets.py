"""Sheets as people lay them out: read right, or stopped with the cause."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from scoredesk.core.errors import ScoreDeskError

HEADER = ["id", "home", "income", "debt", "bad"]
RANDOM = np.random.default_rng(0)
ROWS = [
    [
        at + 1,
        str(RANDOM.choice(["rent", "own"])),
        round(RANDOM.uniform(1000, 9000), 2),
        int(RANDOM.integers(500)),
        int(RANDOM.random() < 0.3),
    ]
    for at in range(150)
]
FRAME = pd.DataFrame(ROWS, columns=HEADER)
MEANS = FRAME[["income", "debt", "bad"]].mean().tolist()


@pytest.fixture
def sheet(load):
    def read(rows, merged=(), cells=None, margin=0, **options):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([None] * margin + list(row))
        for place, value in (cells or {}).items():
            book.active[place] = value
        for span in merged:
            book.active.merge_cells(span)
        book.save(content := io.BytesIO())
        return load(content.getvalue(), "data.xlsx", **options)

    return read


@pytest.mark.parametrize("merged", [(), ("A1:A2", "B1:B2", "C1:D1", "E1:E2")])
@pytest.mark.parametrize("title", [[], [["Loans of 2024"], []]])
def test_two_header_rows(sheet, merged, title):
    top = [["id", "home", "Amounts", None, "bad"], [None, None, "income", "debt", None]]
    spans = [span.replace("2", "4").replace("1", "3") if title else span for span in merged]
    pd.testing.assert_frame_equal(sheet([*title, *top, *ROWS], spans).frame, FRAME)


@pytest.mark.parametrize("merged", [(), ("B1:C1", "D1:E1")])
def test_a_group_tells_repeated_names_apart(sheet, merged):
    top = [[None, "Income", None, "Debt", None], ["id", "min", "max", "min", "max"]]
    frame = sheet([*top, *([at, 1, 2, 3, at] for at in range(9))], merged).frame
    assert list(frame) == ["id", "Income min", "Income max", "Debt min", "Debt max"]
    assert len(frame) == 9


def test_years_under_a_merged_name(sheet):
    top = [["id", "home", "Income", None, "bad"], [None, None, 2022, 2023, None]]
    frame = sheet([*top, *ROWS], ["C1:D1"]).frame
    assert frame.equals(FRAME.set_axis(["id", "home", "Income 2022", "Income 2023", "bad"], axis=1))


def test_two_header_rows_in_text(load):
    text = "id,home,Amounts,,bad\n,,income,debt,\n" + FRAME.to_csv(index=False, header=False)
    pd.testing.assert_frame_equal(load(text).frame, FRAME)


@pytest.mark.parametrize(("margin", "spans"), [(0, "B2:B101 B102:B151"), (2, "D2:D101 D102:D151")])
def test_a_merged_cell_is_in_each_of_its_rows(sheet, margin, spans):
    homes = ["rent"] * 100 + ["own"] * 50
    rows = [[row[0], home, *row[2:]] for row, home in zip(ROWS, homes, strict=True)]
    frame = sheet([HEADER, *rows], spans.split(), margin=margin).frame
    pd.testing.assert_frame_equal(frame, FRAME.assign(home=homes))


def test_a_merged_cell_in_opendocument(load):
    def cell(text, extra=""):
        return f'<table:table-cell office:value-type="string" {extra}><text:p>{text}</text:p></table:table-cell>'  # noqa: E501

    rows = [
        cell("n") + cell("home"),
        cell(1) + cell("rent", 'table:number-rows-spanned="2"'),
        cell(2) + "<table:covered-table-cell/>",
        cell(3) + cell("own"),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Loans">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert load(content.getvalue(), "data.ods").frame["home"].tolist() == ["rent", "rent", "own"]


@pytest.mark.parametrize("between", [[], [[]], [[], [], ["Second branch"]]])
def test_a_second_table_with_columns_swapped_stops(sheet, between):
    swapped = [[*row[:2], row[3], row[2], row[4]] for row in [HEADER, *ROWS]]
    with pytest.raises(ScoreDeskError, match=r"second table.*'debt', 'income'"):
        sheet([HEADER, *ROWS, *between, *swapped])


def test_a_summary_table_below_stops(sheet):
    summary = [["Home", "Loans", "Share"], ["rent", 80, 0.53], ["own", 70, 0.47]]
    with pytest.raises(ScoreDeskError, match=r"second table.*'Home', 'Loans'"):
        sheet([HEADER, *ROWS, [], *summary])


def test_the_same_table_goes_on_after_a_gap(sheet):
    assert sheet([HEADER, *ROWS[:70], [], HEADER, *ROWS[70:]]).frame.equals(FRAME)
    assert sheet([HEADER, *ROWS[:70], [], *ROWS[70:]]).frame.equals(FRAME)


WORKINGS = {
    "level with the header": {"G1": "Bad rate", "H1": 0.3, "G2": "Loans", "H2": 150},
    "under the header": {"G2": "Bad rate", "H2": "Loans", "G3": 0.3, "H3": 150},
    "a small table": {"G1": "Home", "H1": "Rate", "G2": "rent", "H2": 0.3, "G3": "own", "H3": 0.2},
    "wide": {f"{at}{row}": f"{at} {row}" for at in "GHIJKLMN" for row in range(2, 45)},
    "far down": {"G140": "check", "H140": 12, "G160": "done"},
}


@pytest.mark.parametrize("cells", WORKINGS.values(), ids=WORKINGS)
def test_workings_beside_the_table(sheet, cells):
    table = sheet([HEADER, *ROWS], cells=cells)
    pd.testing.assert_frame_equal(table.frame, FRAME)
    assert "beside the table" in table.notices[0]


def test_workings_that_touch_the_table_do_not_hide_its_header(sheet):
    cells = {"F2": "Bad rate", "G2": "Loans", "F3": 0.3, "G3": 150}
    assert sheet([HEADER, *ROWS], cells=cells).frame[HEADER].equals(FRAME)


def test_columns_after_a_spacer_are_kept(sheet):
    frame = sheet([HEADER, *ROWS], cells={"G1": "arrears", "G3": 2, "G120": 1}).frame
    assert (list(frame), frame["arrears"].sum()) == ([*HEADER, "arrears"], 3)


@pytest.mark.parametrize(
    "below",
    [
        [["Average", None, *MEANS]],
        [[None, "Average", *np.round(MEANS, 2)]],
        [[], ["Bad rate", None, None, None, MEANS[2]]],
        [[None, None, None, None, MEANS[2]]],
        [["Total", None, None, None, FRAME["bad"].sum()], ["Mean", None, *MEANS]],
        [["Average", None, *MEANS], ["Max", None, *FRAME[HEADER[2:]].max()], ["Source: branch"]],
    ],
)
def test_figures_below_the_table(sheet, below):
    table = sheet([HEADER, *ROWS, *below])
    pd.testing.assert_frame_equal(table.frame, FRAME)
    assert "below the table" in table.notices[-1]


def test_a_level_called_average_is_data(sheet):
    frame = sheet([HEADER, *ROWS, [151, "Average", 2500.5, 20, 0]]).frame
    assert frame["home"].iloc[-1] == "Average"


def test_a_name_merged_over_two_columns_of_data(sheet):
    frame = sheet([["id", "home", "Amounts", None, "bad"], *ROWS], ["C1:D1"]).frame
    assert frame.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("seed", range(12))
def test_a_plain_table_keeps_every_row_and_column(load, workbook, seed):
    """However few its rows, however many its blanks, and whatever its levels are called."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([2, 3, 5, 12, 40]))
    kinds = {
        "rating": ["Poor", "Average", "Good"],
        "plan": ["fixed rate", "max", "rating", "Count"],
        "bad": [0, 1],
        "late": [0, 1, 2, 3, None],
        "bureau": [610, 655, 700, 720, "No hit"],
        "arrears": [None, None, None, 250.5],
    }
    columns = {
        name: [values[at] for at in random.integers(len(values), size=rows)]
        for name, values in kinds.items()
    }
    frame = pd.DataFrame(columns, dtype=object)[random.permutation(list(kinds))]
    book = workbook(Loans=[list(frame), *frame.to_numpy().tolist()])
    for table in (load(book, "data.xlsx"), load(frame.to_csv(index=False))):
        assert (list(table.frame), table.frame["bad"].tolist()) == (list(frame), columns["bad"])


def test_the_sheet_of_a_format_1_project_is_read_as_it_was_counted(sheet):
    rows = [HEADER, *ROWS, ["Average", None, *MEANS]]
    frame = sheet(rows, ["B2:B101"], {"G2": "note"}, header_row=1, version_1=True).frame
    assert (frame.shape, frame["home"].isna().sum()) == ((151, 6), 100)
