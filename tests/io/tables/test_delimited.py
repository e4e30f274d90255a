"""Text files: encodings, separators, and what surrounds the table."""

import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scoredesk.core.errors import ScoreDeskError
from scoredesk.project.read_options import AmbiguousFile

HEADER = "home,income,age\n"
ROWS = "rent,1250.75,31\nown,980.5,45\nrent,2100,28\nown,75.25,52\n"
CLEAN = HEADER + ROWS
EXPECTED = {
    "home": ["rent", "own", "rent", "own"],
    "income": [1250.75, 980.5, 2100, 75.25],
    "age": [31, 45, 28, 52],
}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",,\n"),
        HEADER + ROWS.replace("\n", ",\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace("1250.75", "1.250,75").replace("0.5", "0,5"),
    ],
)
def test_read_without_remark(load, text):
    table = load(text)
    assert table.frame.to_dict("list") == EXPECTED
    assert table.frame.dtypes.astype(str).tolist() == ["str", "float64", "int64"]
    assert table.notices == ()


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("Loans, by home\n\n" + CLEAN, "2 rows above the header"),
        ("Loans,,\nExported:,2024-01-31,\n,,\n" + CLEAN, "3 rows above the header"),
        ('"Loans\nof 2024"\n' + CLEAN, "1 row above the header"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "1 row above the header"),
        ("X1,X2,X3\n" + CLEAN, "1 row above the header"),
        (HEADER + ",EUR,years\n" + ROWS, "'EUR', 'years' under the header"),
        (CLEAN.replace("45\n", "45\n,,\n"), "1 empty row"),
        (CLEAN.replace("45\n", "45\n" + HEADER), "1 repeated header"),
        (CLEAN + "Total,4406.5,156\n", "'Total' below"),
        (CLEAN + "\n(4 rows affected)\n", "'(4 rows affected)' below"),
    ],
)
def test_rows_that_are_not_data_are_skipped_aloud(load, text, notice):
    table = load(text)
    assert table.frame.to_dict("list") == EXPECTED
    assert notice in table.notices[0]


def test_data_that_looks_like_a_remark_is_kept(load):
    assert len(load("cover,x,y\ntotal,1,2\npart,3,4\ntotal,5,6\n").frame) == 3
    assert len(load("id,x,y\nA1,1,2\nA2,3,4\nA3,,\n").frame) == 3
    assert len(load("x1,x2\na,unknown\nb,1\nc,2\nd,3\n").frame) == 4


CHINESE = "地區|學歷|收入\n四川|大學|100\n台北|高中|200\n高雄|研究所|300\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CHINESE, "big5"),
        (CHINESE, "utf-16"),
        ("地区|学历|收入\n四川|大学|100\n北京|高中|200\n上海|研究生|300\n", "gbk"),
        ("Stadt|Beruf|n\nMünchen|Bäcker|1\nKöln|Geschäftsführer|2\n", "cp1252"),
        ("город|работа|n\nМосква|учитель|1\nКазань|водитель|2\n", "cp1251"),
    ],
)
def test_encodings(load, text, encoding):
    frame = load(text.encode(encoding)).frame
    assert frame.to_csv(sep="|", index=False, lineterminator="\n") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_far_down(load, encoding):
    text = "job,n\n" + "clerk,1\n" * 50_000 + "employé de café,2\n"
    assert load(text.encode(encoding)).frame["job"].iloc[-1] == "employé de café"


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("年龄,收入,违约", "gbk"),
        ("年齡,收入,違約", "big5"),
        ("âge,revenu,défaut", "cp1252"),
        ("id,revenu,impayé", "cp1252"),
        ("возраст,доход,дефолт", "cp1251"),
    ],
)
def test_a_header_above_nothing_but_numbers(load, header, encoding):
    content = (header + "\n12,3456.5,1" * 20_000).encode(encoding)
    assert list(load(content).frame) == header.split(",")


@pytest.mark.parametrize("shift", range(3))
def test_long_utf8_is_known_wherever_the_sample_ends(load, shift):
    frame = load("x" * (shift + 1) + ",n\n" + ("四川" * 30 + ",1\n") * 2000).frame
    assert set(frame.iloc[:, 0]) == {"四川" * 30}


def test_blank_and_repeated_headers(load):
    table = load("a, a ,,a (2),a\n1,2,3,4,5\n")
    assert table.frame.to_dict("list") == {
        "a": [1],
        "a (3)": [2],
        "Column 3": [3],
        "a (2)": [4],
        "a (4)": [5],
    }
    assert list(load(",x\n0,5\n1,6\n").frame) == ["Column 1", "x"]


def test_one_column_of_decimal_commas(load):
    assert load("x\n1,5\n2,25\n").frame.to_dict("list") == {"x": [1.5, 2.25]}


def test_a_missing_header_is_asked_about(load):
    with pytest.raises(AmbiguousFile, match="--header-row 0") as raised:
        load(ROWS)
    assert raised.value.choices == {"column names": 1, "data": 0}
    assert load(ROWS, header_row=0).frame["Column 3"].tolist() == EXPECTED["age"]


def test_short_rows_are_kept(load):
    table = load(CLEAN + "own,5\n" + ROWS)
    assert table.frame["age"].isna().tolist() == [False] * 4 + [True] + [False] * 4
    assert "line 6" in table.notices[0]


def test_quotes_after_spaces(load):
    assert load('n, name\n1, "Lee"\n2, "Kim"\n').frame["name"].tolist() == ["Lee", "Kim"]


def test_line_breaks_in_cells_across_blocks(load):
    note = "first line\n" * 200 + "last"
    assert load("n,note\n" + f'1,"{note}"\n' * 2000).frame["note"].tolist() == [note] * 2000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "rent,1,250,33\n", "line 6 has 4 values, but the header has 3"),
        ('n,note\n1,a\n2,"b\n3,c\n4,d\n', "quote on line 3 is never closed"),
        ('n,note\n1,"a\n2,b\n3,"c"\n', "quote on line 2 is never closed"),
    ],
)
def test_broken_rows_are_named(load, text, message):
    with pytest.raises(ScoreDeskError, match=message):
        load(text)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text('ab ,;|\t"\n', max_size=6).map("<{}>".format), min_size=1, max_size=8),
    st.sampled_from(",;|\t"),
)
def test_any_quoted_text_comes_back(load, notes, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("n", "note"), *enumerate(notes)])
    assert load(text.getvalue(), text_columns=("note",)).frame["note"].tolist() == notes


@pytest.mark.parametrize(
    ("level", "encoding"),
    [
        *((level, "cp1252") for level in ("£0-£10k", "Proprietà", "¥100", "Forlì", "À vérifier")),
        ("£0-£10k Proprietà", "cp1252"),
        ("Sì", "cp1252"),
        ("Wrocław", "cp1250"),
        ("İstanbul kiracı öğrenci", "cp1254"),
    ],
)
def test_a_guessed_encoding_is_shown_with_a_sample(load, level, encoding):
    content = f"x,n\n{level},1\nother,2\n".encode(encoding)
    table = load(content)
    assert table.frame["x"][0] == level
    assert f"{encoding}, which gives {level!r}" in table.notices[0]
    assert load(content, encoding=encoding).notices == ()
    assert load(content.decode(encoding)).notices == ()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", " "),
        CLEAN.replace(",", " ").replace("\n", " \r\n"),
        "".join("{:>6}{:>10}{:>5}\n".format(*line.split(",")) for line in CLEAN.split()),
        "".join("{:<6}{:<10}{:<5}\n".format(*line.split(",")) for line in CLEAN.split()),
    ],
)
def test_spaces_as_the_separator(load, text):
    table = load(text)
    assert (table.frame.to_dict("list"), table.notices) == (EXPECTED, ())


def test_blanks_between_spaces(load):
    text = (CLEAN + ROWS).replace(",", " ")
    assert load(text + '"to let"  7\n').frame.fillna(0).iloc[-1].tolist() == ["to let", 0, 7]
    with pytest.raises(ScoreDeskError, match=r"line 10 has 2 values.*which are missing"):
        load(text + "own 7\n")


def test_spaces_in_a_lone_column_do_not_split_it(load):
    assert load("term\n" + "36 months\n" * 20).frame["term"][0] == "36 months"


def test_a_first_row_of_levels_is_data(load):
    text = "a,u,g,1.5\nb,y,p,2\na,y,g,3\nb,u,p,4\n"
    table = load(text)
    assert table.frame["Column 4"].tolist() == [1.5, 2, 3, 4]
    assert table.notices == ("There is no header, so the columns are numbered.",)
    assert load(text, header_row=0).notices == ()


ARFF = """% Loans
@RELATION loans

@attribute 'home status' {rent, 'own, outright', "it's"}
@ATTRIBUTE income real
@attribute bad{0,1}
@data
rent, 1.250, 0
% checked
'own, outright',?,1
'it\\'s',980,0
"""


@pytest.mark.parametrize("name", ["data.arff", "data.csv"])
def test_arff(load, name):
    assert load(ARFF, name).frame.fillna(0).to_dict("list") == {
        "home status": ["rent", "own, outright", "it's"],
        "income": [1.25, 0, 980],
        "bad": [0, 1, 0],
    }


@pytest.mark.parametrize(("row", "cause"), [("{1 5}", "sparse ARFF"), ("rent,5", "line 12 has 2")])
def test_arff_that_cannot_be_read(load, row, cause):
    with pytest.raises(ScoreDeskError, match=cause):
        load(ARFF + row, "data.arff")
