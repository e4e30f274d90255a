"""The customary scales by which KS, Gini and AUC are read."""

from bisect import bisect_right

from scoredesk.sdk import Rating

_NONE = "no discrimination"
_JOINT = (_NONE, "very poor", "acceptable", "very good", "possibly overfitted")
_KS_ALONE = (
    _NONE,
    "barely acceptable",
    "good",
    "very good",
    "excellent, and rare",
    "abnormal: look for a fault such as leakage",
)

# A value on an edge takes the higher band; adding this to an edge keeps it in the lower one.
_OVER = 1e-11
_JOINT_EDGES = {
    "gini": (_OVER, 0.4, 0.6, 0.8),
    "ks": (0.2, 0.3, 0.5, 0.75 + _OVER),
    "auc": (0.5 + _OVER, 0.7, 0.8, 0.9),
}
_SCALES = (
    ("KS alone", "ks", (0.2, 0.41, 0.51, 0.61, 0.75 + _OVER), _KS_ALONE),
    *(("Joint scale", key, edges, _JOINT) for key, edges in _JOINT_EDGES.items()),
    ("AUC alone", "auc", (0.5 + _OVER, 0.6, 0.7), (_NONE, "weak", "moderate", "robust")),
)


def rate(**metrics: float) -> tuple[Rating, ...]:
    """Read `ks`, `gini` and `auc`, all fractions, on every scale."""
    return tuple(
        Rating(scale, key, readings[_band(edges, metrics[key])], _in_words(key, edges, readings))
        for scale, key, edges, readings in _SCALES
    )


def too_good(**metrics: float) -> bool:
    """Whether any of them is in the top band of the joint scale."""
    return any(_band(edges, metrics[key]) == len(edges) for key, edges in _JOINT_EDGES.items())


def _in_words(key: str, edges: tuple[float, ...], readings: tuple[str, ...]) -> str:
    scale = 100 if key == "ks" else 1  # as a KS is written
    written = [(edge == round(edge, 6), f"{scale * round(edge, 6):g}") for edge in edges]
    steps = (
        f"{'from' if closed else 'over'} {edge}, {reading}"
        for (closed, edge), reading in zip(written, readings[1:], strict=True)
    )
    closed, edge = written[0]
    return "; ".join([f"{'under' if closed else 'up to'} {edge}, {readings[0]}", *steps])


def _band(edges: tuple[float, ...], value: float) -> int:
    return bisect_right(edges, round(value, 12))
