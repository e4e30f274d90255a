"""A variable's bins as a picture for a notebook: the reports' chart, made to stand alone."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from scoredesk.api.arguments import Location, as_path
from scoredesk.core.binning import Binning
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.exports.layout import shortened
from scoredesk.exports.markup import legible
from scoredesk.exports.svg import draw_bars
from scoredesk.io.atomic import replacing
from scoredesk.report.bin_chart import bin_chart
from scoredesk.sdk import BinChart, BinView

_HEADING_HEIGHT = 42
_MARGIN = 8
# The chart's 10-pixel type is meant to be enlarged, as the report's page enlarges it.
_ZOOM = 1.2


@dataclass(frozen=True, repr=False)
class BinPlot:
    """A chart that shows itself in a notebook. `svg` is the picture's text."""

    title: str
    svg: str

    def save(self, path: Location) -> None:
        """Write the picture to a file whose name ends in `.svg`."""
        file = as_path(path)
        if file.suffix.lower() != ".svg":
            raise ScoreDeskError(f"A plot is saved as SVG, so {file.name!r} must end in .svg.")
        with replacing(file) as draft:
            draft.write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Plot of {self.title}>"


def plot_bins(name: str, binning: Binning, view: BinView, chart: str | None = None) -> BinPlot:
    """`chart` is the title of one of the view's charts; by default, the first."""
    bars = bin_chart(binning, _chosen(view, chart))
    title = f"{shortened(name, 60)}: {bars.title}" if name else bars.title
    figures = " · ".join(f"{metric.title} {metric.text}" for metric in view.metrics)
    return BinPlot(title, _standing_alone(draw_bars(bars), title, figures))


def _chosen(view: BinView, title: str | None) -> BinChart | None:
    if title is None:
        return next(iter(view.charts), None)
    for chart in view.charts:
        if chart.title.casefold() == str(title).replace("_", " ").casefold():
            return chart
    raise not_found("chart", str(title), [chart.title for chart in view.charts])


def _standing_alone(drawing: str, title: str, subtitle: str) -> str:
    """With what a report's page gives a chart: a size, a font, a heading and white paper."""
    chart = fromstring(legible(drawing))
    width, height = map(float, chart.attrib["viewBox"].split()[2:])
    width, height = width + 2 * _MARGIN, height + _HEADING_HEIGHT + _MARGIN
    picture = Element(
        "svg",
        {
            "xmlns": "http://www.w3.org/2000/svg",
            "role": "img",
            "aria-label": title,
            "viewBox": f"0 0 {width:g} {height:g}",
            "width": f"{width * _ZOOM:.0f}",
            "height": f"{height * _ZOOM:.0f}",
            "font-family": "sans-serif",
            "font-size": "10",
            "fill": "#434d5c",
        },
    )
    SubElement(picture, "rect", width=f"{width:g}", height=f"{height:g}", fill="#fff")
    heading = {"font-size": "12", "font-weight": "bold"}
    SubElement(picture, "text", heading, x=str(_MARGIN), y="18").text = title
    SubElement(picture, "text", x=str(_MARGIN), y="32").text = subtitle
    SubElement(picture, "g", transform=f"translate({_MARGIN} {_HEADING_HEIGHT})").extend(chart)
    return legible(tostring(picture, "unicode"))
