"""Why a column is ignored."""

from enum import StrEnum


class IgnoredAs(StrEnum):
    """Projects are saved with these values, so they must not change."""

    UNSAID = ""
    BLANK = "all blank"
    CONSTANT = "constant"
    ID = "an ID"
    FREE_TEXT = "free text"
    TOO_MANY_LEVELS = "over 100,000 levels"
    DATE = "a date"
    TEXT_DATE = "a date held as text"
    SPARSE_DATE = "a date that most rows lack"
    OUTCOME_DATE = "a date that is filled in by the outcome"
    LIKELY_WEIGHT = "looks like a weight"
    LIKELY_COUNTS = "looks like a count of rows"
    LIKELY_GROUP = "looks like the ID of a group"
    DIVIDER = "divides the samples"
    MAKES_TARGET = "the target is made from it"
    USES_TARGET = "made from the target"
    USES_IGNORED = "made from an ignored column"
    FORMER_TARGET = "was the target"
    FORMER_WEIGHT = "was the weight"
    FORMER_DATE = "was the date"
    FORMER_GROUP = "was the group"
