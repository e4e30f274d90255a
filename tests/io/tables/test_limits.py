"""Large files: read in pieces, watched, cancelled, and refused past the limits."""

import gzip
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scoredesk.core.errors import Cancelled, ScoreDeskError
from scoredesk.io.tables import delimited, limits, load_table, read_table
from tests.io.tables.test_formats import WRITERS
from tests.modelling import loans

FRAME = loans(3000)
FORMATS = {
    ".csv": lambda frame, path: frame.to_csv(path, index=False),
    ".xlsx": lambda frame, path: frame.to_excel(path, index=False),
    ".parquet": pd.DataFrame.to_parquet,
    **{suffix: WRITERS[suffix] for suffix in (".feather", ".sav", ".csv.gz")},
}


@pytest.fixture(scope="module", params=FORMATS)
def path(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("limits") / f"data{request.param}"
    FORMATS[request.param](FRAME, path)
    return path


def test_progress_rises_to_the_end_and_can_stop_the_reading(path):
    shares = []
    load_table(path, watch=shares.append)
    assert shares[0] <= 0.7
    assert shares[-1] == pytest.approx(1)

    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        load_table(path, watch=cancel)


@pytest.mark.parametrize(("limit", "most"), [("ROWS", 2900), ("COLUMNS", 4), ("CELLS", 14_000)])
def test_past_a_limit(path, monkeypatch, limit, most):
    monkeypatch.setattr(limits, f"MOST_{limit}", most)
    with pytest.raises(ScoreDeskError, match=f"over {most:,} {limit.lower()}, which is the limit"):
        load_table(path)


def test_far_too_many_rows_are_refused_before_any_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_PIECE", 1000)
    monkeypatch.setattr(limits, "MOST_ROWS", 100_000)
    monkeypatch.delattr(delimited.Parser, "parse")
    (tmp_path / "data.csv").write_text("a,b\n" + "1,2\n" * 200_000)
    with pytest.raises(ScoreDeskError, match="over 100,000 rows"):
        load_table(tmp_path / "data.csv")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("kind", ["parquet", "csv.gz"])
def test_under_a_memory_cap(tmp_path, kind):
    """Small files that stand for over a gigabyte, with 1 GB of address space to spare."""
    path = tmp_path / f"data.{kind}"
    if kind == "parquet":
        wordy = pd.Categorical.from_codes([0] * 2_000_000, ["word " * 400])
        pd.DataFrame({"a": wordy}).to_parquet(path)
    else:
        path.write_bytes(gzip.compress(b"1234,5678\n" * 40_000, 1) * 4000)
    script = (
        "import psutil, resource, sys; from scoredesk.cli import main;"
        "import scoredesk.io.sources, scoredesk.binning.variables;"
        "import scoredesk.api.binned_variable;"
        "cap = psutil.Process().memory_info().vms + 2**30;"
        "resource.setrlimit(resource.RLIMIT_AS, (cap, cap));"
        "sys.exit(main(['bin', sys.argv[1], '--target', 'a']))"
    )
    ended = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert "GB of memory" in ended.stderr


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    st.lists(st.sampled_from(["a", "b,c", 'd"e', "f\ng", "违约"]), min_size=12, max_size=30),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 60),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_where_the_pieces_end_makes_no_difference(tmp_path, monkeypatch, words, end, size, code):
    frame = pd.DataFrame({"x": [at + 0.25 for at in range(len(words))], "word": words})
    text = frame.to_csv(index=False, lineterminator=end, quoting=2)
    (tmp_path / "data.csv").write_bytes(text.encode(code))
    pieces = delimited._pieces
    with monkeypatch.context() as small:
        small.setattr(delimited, "_PIECE", size)
        small.setattr(delimited, "_pieces", lambda s, head: pieces(s, replace(head, block_size=1)))
        pd.testing.assert_frame_equal(read_table(tmp_path / "data.csv"), frame)
