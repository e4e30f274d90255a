"""The binner, its limits and its own options."""

from collections.abc import Callable

from PySide6.QtWidgets import QLabel, QWidget

from scoredesk.core.limits import DEFAULT_MAX_BINS, MOST_BINS, Limits, Method, OptionValue, Trend
from scoredesk.core.target import Kind
from scoredesk.gui.widgets.fields import Choice, Number
from scoredesk.gui.widgets.layout import column, form, label, plain_tip
from scoredesk.gui.widgets.option_fields import OptionFields
from scoredesk.plugin_host.registry import Registry
from scoredesk.sdk import Option

_TREND_HELP = (
    "How the event rate, or the mean, may run from bin to bin. Monotonic takes the better "
    "direction. Auto does too, unless there is strong evidence of a peak or a valley."
)


class MethodForm(QWidget):
    """Shows a method, and passes on the whole of it whenever the analyst changes a part."""

    def __init__(self, registry: Registry, changed: Callable[[Method], object]) -> None:
        super().__init__()
        self._registry, self._changed = registry, changed
        self._options: dict[str, OptionValue] = {}
        self._shown: tuple[Kind, bool, float] = Kind.BINARY, True, 0.05
        self.binner = Choice({}, self._choose_binner)
        self._binner_id = ""
        self.binner.setAccessibleName("Binner")
        self.description = label(role="muted", wrap=True)
        self.max_bins = Number(
            1,
            MOST_BINS,
            self._report,
            "How many intervals or groups, at most. Missing and special bins are not counted.",
            default=f"Auto ({DEFAULT_MAX_BINS})",
        )
        self.max_bins.usual = DEFAULT_MAX_BINS
        self.min_share = Number(
            0,
            100,
            self._report,
            "The smallest share of the training sample in a bin. Auto is 1% to 5%, by the size of "
            "the rarer class, and lets a rare value that differs significantly keep its own bin.",
            decimals=2,
            suffix="%",
            default="Auto",
        )
        self.min_events = Number(1, 1e9, self._report, "The fewest event rows in a bin.")
        self.trend = Choice({t: t.title() for t in Trend}, lambda _: self._report(), _TREND_HELP)
        self.min_gap = Number(
            0,
            1e12,
            self._report,
            "The smallest difference between neighbouring bins: in WoE, or in the target's mean.",
            decimals=3,
            step=0.05,
            default="None",
        )
        self.max_p_value = Number(
            0.001,
            1,
            self._report,
            "Neighbouring bins must differ with a p-value of at most this. The search picks the "
            "cuts that differ most, so it flatters them: take it as a brake, not as a test.",
            decimals=3,
            step=0.01,
            default="None",
        )
        self.max_p_value.usual = 0.04
        self._limits = form(
            {
                "Max bins": self.max_bins,
                "Min bin size": self.min_share,
                "Min events": self.min_events,
                "Trend": self.trend,
                "Min WoE gap": self.min_gap,
                "Max p-value": self.max_p_value,
            }
        )
        self.options = OptionFields(self._limits, self._set_option)
        self.setLayout(column(self.binner, self.description, 2, self._limits, spacing=6))

    @property
    def method(self) -> Method:
        bins, share = self.max_bins.number, self.min_share.number
        limits = Limits(
            None if bins is None else int(bins),
            None if share is None else round(share / 100, 6),
            int(self.min_events.value()),
            self.trend.value,
            self.min_gap.number or None,
            self.max_p_value.number,
        )
        return Method(self.binner.value, limits, dict(self._options))

    def show_method(self, method: Method, kind: Kind, has_cuts: bool, usual_share: float) -> None:
        self._shown, self._binner_id = (kind, has_cuts, usual_share), method.binner
        binners, limits = self._registry.binners, method.limits
        binner = binners.get(method.binner)
        captions = {each.id: each.name for each in self._registry.binners_in_order}
        self.binner.offer(captions if binner else captions | {method.binner: method.binner})
        self.binner.show_value(method.binner)
        missing = "This binner is not installed. Its bins stay until you choose another."
        self.binner.setToolTip(plain_tip(binner.description if binner else missing))
        self.description.setText(missing)
        self.description.setVisible(binner is None)
        self.max_bins.show_value(limits.max_bins)
        self.min_share.usual = round(100 * usual_share)
        self.min_share.setSpecialValueText(f"Auto ({100 * usual_share:.2g}%)")
        self.min_share.show_value(limits.min_share and round(100 * limits.min_share, 2))
        self.min_events.show_value(limits.min_events)
        self.trend.show_value(limits.trend)
        self.min_gap.show_value(limits.min_gap)
        self.max_p_value.show_value(limits.max_p_value)
        supervised = binner is None or binner.supervised
        for field in (self.min_share, self.min_events, self.min_gap, self.max_p_value):
            field.setEnabled(supervised)
        self.trend.setEnabled(supervised and has_cuts)
        self._limits.setRowVisible(self.min_events, kind is Kind.BINARY)
        self._limits.setRowVisible(self.trend, kind is not Kind.MULTICLASS)
        self._limits.setRowVisible(self.min_gap, kind is not Kind.MULTICLASS)
        gap, trend = map(self._limits.labelForField, (self.min_gap, self.trend))
        assert isinstance(gap, QLabel)
        assert isinstance(trend, QLabel)
        gap.setText("Min WoE gap" if kind is Kind.BINARY else "Min mean gap")
        trend.setText("Rate trend" if kind is Kind.BINARY else "Mean trend")
        declared = binner.options if binner else ()
        # A plugin that was reloaded may have dropped an option.
        self._options = {
            o.name: method.options[o.name] for o in declared if o.name in method.options
        }
        self.options.show_values(declared, self._options)

    def show_again(self) -> None:
        """Keep what the analyst has entered, but follow a plugin that was reloaded."""
        self.show_method(self.method, *self._shown)

    def _choose_binner(self, binner_id: str) -> None:
        if binner_id != self._binner_id:
            self._options = {}
        self.show_again()  # its fields are needed most if it fails
        self._report()

    def _set_option(self, option: Option, value: OptionValue) -> None:
        self._options[option.name] = value
        self._report()

    def _report(self) -> None:
        self._changed(self.method)
