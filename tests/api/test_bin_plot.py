import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from tests.modelling import loans

SVG = "{http://www.w3.org/2000/svg}"
FRAME = loans().assign(grade=lambda frame: pd.cut(frame.age, 5, labels=list("ABCDE")))
AMOUNT = FRAME.age + 50 * FRAME.debt.fillna(0) + 20 * (FRAME.home == "rent")
TARGETS = {"binary": FRAME.bad, "continuous": AMOUNT, "multiclass": pd.qcut(AMOUNT, 3, [*"xyz"])}


def drawn(plot, tag):
    return list(ElementTree.fromstring(plot._repr_svg_()).iter(SVG + tag))


def texts(plot):
    return [text.text for text in drawn(plot, "text")]


def bar_heights(plot):
    return np.array([float(bar.get("height")) for bar in drawn(plot, "rect") if len(bar)])


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("name", ["debt", "home", "grade"])
def test_every_bin_is_drawn_to_scale_under_its_label(name, kind):
    binned = sd.bin_variable(FRAME[name], TARGETS[kind], kind=kind)
    plot, table = binned.plot(), binned.table
    assert len(table) > 1
    assert set(table["bin"]) <= set(texts(plot))
    if kind == "multiclass":
        shares = pd.crosstab(binned.assign(FRAME[name]), TARGETS[kind], normalize="index")
        expected = shares.to_numpy().T[shares.to_numpy().T > 0]
    else:
        expected = table["count"].to_numpy()
    heights = bar_heights(plot)
    assert heights == pytest.approx(expected * heights.max() / expected.max(), abs=0.15)


def test_the_line_is_the_woe_or_the_event_rate():
    binned = sd.bin_variable(FRAME.age, FRAME.bad)
    for chart, column in (None, "woe"), ("Event rate", "event_rate"), ("event_rate", "event_rate"):
        down = [float(point.get("cy")) for point in drawn(binned.plot(chart), "circle")]
        assert np.corrcoef(down, binned.table[column])[0, 1] < -0.9999
    with pytest.raises(sd.ScoreDeskError, match=r"no chart 'Mean'.*'WoE', 'Event rate'"):
        binned.plot("Mean")


def test_names_and_levels_stay_text():
    x = FRAME.home.replace({"rent": "<script>&\x01"}).rename("</text><a>\x02")
    plot = sd.bin_variable(x, FRAME.bad).plot()
    assert {"</text><a>\ufffd: WoE by bin", "<script>&\ufffd"} <= set(texts(plot))
    assert drawn(plot, "script") == drawn(plot, "a") == []


def test_it_is_saved_as_svg_and_nothing_else(tmp_path):
    plot = sd.bin_variable(FRAME.age.rename("年龄"), FRAME.bad).plot()
    plot.save(tmp_path / "age.svg")
    assert ElementTree.parse(tmp_path / "age.svg").find(SVG + "text").text == "年龄: WoE by bin"
    with pytest.raises(sd.ScoreDeskError, match=r"must end in \.svg"):
        plot.save(tmp_path / "age.png")
    assert [path.name for path in tmp_path.iterdir()] == ["age.svg"]


def test_plotting_loads_no_window_library():
    program = (
        "import sys, scoredesk as sd; sd.bin_variable([1, 2] * 50, [0, 1, 1, 1] * 25).plot();"
        "assert not {'PySide6', 'pyqtgraph', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
