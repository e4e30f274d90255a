"""The runners of the export's own check, for the score alone."""

import numpy as np

from scoredesk.exports import pmml_reader, python, sql_engines


def _scores(run):
    return lambda rows: np.asarray(run(rows, ["score"])[0], dtype=np.float64)


def sql_runner(text, dialect):
    return _scores(sql_engines.sql_runner(text, dialect, 1))


def python_runner(text):
    return _scores(python.python_runner(text))


def pmml_runner(text):
    return _scores(pmml_reader.pmml_runner(text))
