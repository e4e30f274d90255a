"""Points tables as people write them."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import scoredesk as sd

NONE = np.nan
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def points(tmp_path):
    """What some values get from one variable's bins, which earn 1, 2, 3 and so on."""

    def score(labels, values, **choices):
        table = pd.DataFrame({"Variable": "x", "Bin": labels, "Points": range(1, len(labels) + 1)})
        table.to_csv(tmp_path / "card.csv", index=False)
        card = sd.import_card(tmp_path / "card.csv", **choices)
        return card.score(pd.DataFrame({"x": values}))["score"].tolist()

    return score


@pytest.mark.parametrize(
    "labels",
    [
        ["< 25", "25-34", "35+"],
        ["≤ 24", "25–34", "≥ 35"],
        ["Under 25", "25 to 34", "35 and over"],
        ["24 or less", "25 - 34 years", "over 34"],
        ["up to 24", "between 25 and 34", "35 or more"],
        ["(-inf, 24]", "(24, 34]", "(34, inf)"],
        ["]-∞; 25[", "[25; 35[", "[35; +∞["],
        ["AGE< 25", "25<= AGE< 35", "35<= AGE"],
        ["x < 25", "x >= 25 and x < 35", "x >= 35"],
        ["low -< 25", "25 -< 35", "35 - high"],
        ["<=24", ">24 - 34", ">34"],
        ["<25", ">=25, <35", "35+ years"],
        ["< $25", "$25 - $34", "$35+"],
    ],
)
def test_each_way_to_write_a_range(points, labels):
    assert points(labels, [-5, 24, 25, 34, 35, 99]) == [1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize(
    ("labels", "values", "choices", "wanted"),
    [
        (["18-24", "25-34"], [17, 24.5, 35, None], {}, [NONE] * 4),
        (["18-24", "25-34"], [17, 24.5, 35], {"gaps": "lower", "ends": "nearest"}, [1, 1, 2]),
        (["18-24", "25-34"], [24, 24.5, None], {"gaps": "upper", "blank": "worst"}, [1, 2, 1]),
        (["18-24", "25-34"], [None], {"blank": "worst", "higher_is_riskier": True}, [2]),
        (["< 20", "30+"], [25], {"gaps": "none"}, [NONE]),
        (["< 20", "30-40", "Other"], [25, 41, None], {}, [3, 3, NONE]),
        (["0-25", "25-35", "35+"], [25, 35], {"closed": "left"}, [2, 3]),
        (["0-25", "25-35", "35+"], [25, 35], {"closed": "right"}, [1, 2]),
        (["0", "1", "2-3", "4+", "-9"], [0, 1, 3, 4, -9, -1], {}, [1, 2, 3, 4, 5, NONE]),
        (["<= 0", "> 0"], [0, 1e-300], {}, [1, 2]),
        (["< 0", "0", "> 0"], [-0.1, 0, 0.1], {}, [1, 2, 3]),
        (["-10 to -6", "-5--1", "0+"], [-6, -5, -1, 0], {}, [1, 2, 2, 3]),
        (["< 5 or missing", "5+", "-9 (no file)"], [None, -9, -8], {}, [1, 3, 1]),
        (["< 5", "5<= x, _MISSING_", "No hit"], [None, "No hit", 1], {}, [2, 3, 1]),
        (["< 5", "5+", "Special"], [-9, -8], {"special": [-9]}, [3, 1]),
        (["< 1,000", "1,000-9,999", "10k+"], [999, 1000, 9999, 10000], {}, [1, 2, 2, 3]),
        (["< 1.000", "1.000+"], [999, 1000], {"decimal": ","}, [1, 2]),
        (["0-29.9%", "30-50%", ">50%"], [0.299, 0.3, 0.5, 0.51], {}, [1, 2, 2, 3]),
        (["0.00-0.09", "0.10-0.19", "0.20+"], [0.09, 0.095, 0.1, 0.2], {}, [1, NONE, 2, 3]),
        (["Own; Rent", "Other"], ["own", "Rent", "x", None], {}, [1, 1, 2, NONE]),
        (["a, b", "Missing"], ["b", "x"], {"unlisted": "blank"}, [1, 2]),
        (["a", "b"], ["x", None], {"unlisted": -0.25, "blank": {"x": 7}}, [-0.25, 7]),
        (["yes, registered here", "none"], ["yes, registered here", "none"], {}, [1, 2]),
        (['"a, b"', "a"], ["a, b", "a"], {}, [1, 2]),
        (["radio/tv", "12", "1, 2"], ["radio/tv", 12, 2], {}, [1, 2, 3]),
        (["18-24", "25+"], ["25+", "18-24"], {"categorical": "x"}, [2, 1]),
    ],
)
def test_what_each_value_gets(points, labels, values, choices, wanted):
    np.testing.assert_array_equal(points(labels, values, **choices), wanted)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (
            ["< 25", "20-34"],
            r"row 2 \('< 25'\) and row 3 \('20-34'\) overlap: both hold \[20, 25\)",
        ),
        (["< 25", "< 35"], "overlap"),
        (["0-25", "25-35"], r"25 is in both row 2 .* and row 3 .*--closed"),
        (["< 25", "30-34"], r"no row holds \[25, 30\), between row 2 .* and row 3 .*--gaps"),
        (["< 25", "> 25"], r"no row holds \[25, 25\]"),
        (["0-9", "5"], r"row 3 \('5'\) is also within row 2"),
        (["34-25"], r"row 2 \('34-25'\): no number"),
        (["< 1", "2027-01-03"], "row 3 .*made a date"),
        (["< 1", "1 to x9"], "row 3 .*no range"),
        (["< 1.000", "1.000+"], "could be 1 or 1000.*--decimal"),
        (["< 1", "1+", "Special"], "row 4 .*--special"),
        (["a", "b, a"], "row 2 .* and row 3 .* both hold 'a'"),
        (["a", "Missing", "N/A"], "row 3 .* and row 4 .* both hold blanks"),
        (["a", ""], "row 3 names no bin"),
    ],
)
def test_a_fault_is_refused_with_its_row(points, labels, cause):
    with pytest.raises(sd.ScoreDeskError, match=cause):
        points(labels, [1])


@pytest.mark.parametrize("seed", range(5))
def test_random_intervals_score_as_pandas_cuts_them(points, seed):
    random = np.random.default_rng(seed)
    edges = np.unique(np.append(random.normal(0, 10.0**seed, 6).round(3 - seed), 0))
    values = np.concatenate([edges, *(np.nextafter(edges, end) for end in (-np.inf, np.inf))])
    bins = pd.IntervalIndex.from_breaks([-np.inf, *edges, np.inf], ("left", "right")[seed % 2])
    order = random.permutation(len(bins))
    wanted = np.argsort(order)[bins.get_indexer(values)] + 1
    assert points([str(bins[at]) for at in order], values) == wanted.tolist()


def test_a_sheet_with_a_title_a_scale_and_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "card.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "Approved in March")
        sheet = book.add_worksheet("Card")
        rows = [
            ["Application card"],
            ["Base score", 600, "Base odds", "50:1", "PDO", 20],
            [],
            ["Characteristic", "Attribute", "Points"],
            ["Constant", "", 580],
            ["", "< 30", -1.125],
            ["", "30+", 20],
            [],
            ["home"],
            ["", "own", 0],
            ["", "rent", "−20"],
        ]
        for at, cells in enumerate(rows):
            sheet.write_row(at + 1, 1, cells)
        sheet.merge_range("B7:B8", "age")
    scored = sd.import_card(tmp_path / "card.xlsx").score(
        pd.DataFrame({"age": [30, 1], "home": ["own", "rent"]})
    )
    assert scored["score"].tolist() == [600, 558.875]
    assert scored["probability"][0] == pytest.approx(1 / 51)


@pytest.mark.parametrize(
    "text",
    [
        "Merkmal;Ausprägung;Punkte\nx;< 2,5;1,5\n;>= 2,5;2\n",
        "Variable,From,To,Score\nx,,2.4,1.5\nx,2.5,,2\n",
        "Characteristic\tPoints\nx\t\n<2.5\t1.5\n2.5+\t2\nTotal\t\n",
        "Variable,Bin,Points\nBase points,,1\nx,<2.5,0.5\nx,2.5+,1\nTotal,,2\n",
    ],
)
def test_other_layouts(text, tmp_path):
    (tmp_path / "card.csv").write_text(text, encoding="utf-8")
    scores = sd.import_card(tmp_path / "card.csv").score(pd.DataFrame({"x": [2.4, 2.5]}))
    assert scores["score"].tolist() == [1.5, 2]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("card.csv", b"Variable,Bin,Points\nx,a,\n", "row 2 .*no points"),
        ("card.csv", b"Variable,Bin,Points\nx,a,ten\n", "row 2 .*'ten'"),
        ("card.csv", b"Variable,Bin,Points\nx,[1,2),5\n", "row 2 has more cells"),
        ("card.csv", b"Base points,600\nVariable,Bin,Points\nx,a,1\n", "--constant"),
        ("card.csv", b"Variable,Bin,Points,Points\nx,a,1,2\n", "two columns"),
        ("card.csv", b"age,bad\n1,0\n", "Variable, Bin and Points"),
        ("card.csv", pickle.dumps({"a": 1}), "saved object"),
        ("card.pkl", pickle.dumps({"a": 1}, protocol=0), "saved object"),
        ("card.py", b"raise SystemExit", "never run"),
        ("card.csv", b"", "empty"),
    ],
)
def test_what_is_no_card_is_refused(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(sd.ScoreDeskError, match=cause):
        sd.import_card(tmp_path / name)
