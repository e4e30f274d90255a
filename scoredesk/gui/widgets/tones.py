"""The fields of `theme.Colours` in which marked figures are shown."""

from scoredesk.report.marked import Tone

INKS: dict[str, str] = {Tone.DOUBT: "muted", Tone.WARNING: "warning", Tone.ALARM: "error"}
FILLS: dict[str, str] = {Tone.WARNING: "warning_fill", Tone.ALARM: "error_fill"}
