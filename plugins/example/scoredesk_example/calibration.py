"""An evaluator that asks whether predicted probabilities come true."""

from typing import Any

import numpy as np

from scoredesk import sdk

BRIER = sdk.Figure("brier", "Brier score", help="The mean squared error of the probabilities.")


class CalibrationEvaluator(sdk.Evaluator):
    id = "calibration"
    name = "Calibration"
    kind = sdk.Kind.BINARY
    description = "The Brier score, and the actual against the predicted rate."
    options = (sdk.Option("bands", 10, "Bands", "Of equal width, from 0 to 1.", low=2, high=100),)

    def evaluate(self, predictions: sdk.Predictions, **options: Any) -> sdk.Evaluation:
        actual, chance, bands = predictions.actual, predictions.predicted, options["bands"]
        if predictions.higher_is_safer or chance.min() < 0 or chance.max() > 1:
            return sdk.Evaluation((BRIER.of(None, "The predictions are not probabilities."),))
        weights = np.ones(len(chance)) if actual.weights is None else actual.weights

        def brier(guess: sdk.Floats | float) -> tuple[sdk.Metric, ...]:
            return (BRIER.of(np.average((guess - actual.y) ** 2, weights=weights)),)

        band = np.minimum(chance * bands, bands - 1).astype(int)
        size, expected, seen = (np.bincount(band, weights * v) for v in (1, chance, actual.y))
        filled, ends = size > 0, np.array([0.0, 1.0])
        rates = expected[filled] / size[filled], seen[filled] / size[filled]
        chart = sdk.Chart(
            "reliability",
            "Reliability",
            sdk.Axis("Predicted rate", sdk.Style.PERCENT, (0, 1)),
            sdk.Axis("Actual rate", sdk.Style.PERCENT, (0, 1)),
            (
                sdk.Series("Model", *rates, sdk.Mark.JOINED),
                sdk.Series("Perfect", ends, ends, colour=None),
            ),
        )
        baselines = {"Overall rate": brier(predictions.known.mean)}
        return sdk.Evaluation(brier(chance), (chart,), headline=("brier",), baselines=baselines)


@sdk.hookimpl
def scoredesk_evaluators() -> list[sdk.Evaluator]:
    return [CalibrationEvaluator()]
