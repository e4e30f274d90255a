"""Two independent PMML evaluators, both in Java. Each gives a frame of outputs for a frame of rows.

A row that an evaluator refuses has blanks throughout.
"""

from contextlib import suppress

import pandas as pd


def in_jpmml(path, rows):
    """The reference evaluator."""
    from jpmml_evaluator import make_evaluator

    evaluator = make_evaluator(path, backend="py4j").verify()
    inputs = [field.getName() for field in evaluator.getInputFields()]
    outputs = [field.getName() for field in evaluator.getOutputFields()]
    given = pd.DataFrame(_records(rows[inputs]), dtype=object)
    found, _ = evaluator.evaluateAll(given, error_col=None, parallelism=1)
    return found.reindex(index=given.index, columns=outputs)


def in_pypmml(path, rows):
    from py4j.protocol import Py4JJavaError
    from pypmml import Model

    model = Model.load(str(path))

    def results(record):
        with suppress(Py4JJavaError):  # as it raises when no attribute matches
            return dict(model.predict(record))
        return {}

    found = map(results, _records(rows[model.inputNames]))
    return pd.DataFrame(list(found), columns=model.outputNames)


def _records(rows):
    return [
        {name: None if pd.isna(cell) else cell for name, cell in row.items()}
        for row in rows.to_dict("records")
    ]
