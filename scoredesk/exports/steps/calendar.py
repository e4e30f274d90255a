"""Dates as plain numbers, since no two databases agree on the functions of dates."""

from dataclasses import dataclass

from scoredesk.exports.steps.arithmetic import small_floor
from scoredesk.exports.steps.step import Step, choose

# The count below starts in March of the year 0, so that a leap day ends its year.
_DAYS_TO_1970 = 719_468


@dataclass(frozen=True)
class Date:
    """`days` are since 1970. All four are blank together, and code holds only those it needs."""

    year: Step
    month: Step
    day: Step
    days: Step

    @staticmethod
    def of_parts(year: Step, month: Step, day: Step) -> "Date":
        years = choose((month <= 2, year - 1), otherwise=year)
        months = choose((month <= 2, month + 9), otherwise=month - 3)
        days = _days_in_years(years) + _days_in_months(months) + day - (_DAYS_TO_1970 + 1)
        return Date(year, month, day, days)

    @staticmethod
    def of_days(days: Step) -> "Date":
        count = days + _DAYS_TO_1970
        guess = small_floor((count + 2) / 365.2425)
        years = choose((count < _days_in_years(guess), guess - 1), otherwise=guess)
        in_year = count - _days_in_years(years)
        months = small_floor((in_year * 5 + 2) / 153)
        return Date(
            choose((months < 10, years), otherwise=years + 1),
            choose((months < 10, months + 3), otherwise=months - 9),
            in_year - _days_in_months(months) + 1,
            days,
        )

    @property
    def parts(self) -> tuple[Step, Step, Step, Step]:
        return self.year, self.month, self.day, self.days


def _days_in_years(years: Step) -> Step:
    leap_days = small_floor(years / 4) - small_floor(years / 100) + small_floor(years / 400)
    return years * 365 + leap_days


def _days_in_months(months: Step) -> Step:
    return small_floor((months * 153 + 2) / 5)


def last_day(year: Step, month: Step) -> Step:
    """Blank unless the month is from 1 to 12."""
    by_4, by_400 = ((small_floor(year / n) * n).equals(year) for n in (4, 400))
    leap = by_400 | (by_4 & (small_floor(year / 100) * 100 < year))
    return choose(
        (month.among([1.0, 3.0, 5.0, 7.0, 8.0, 10.0, 12.0]), 31),
        (month.among([4.0, 6.0, 9.0, 11.0]), 30),
        (month.equals(2), choose((leap, 29), otherwise=28)),
    )


def months_between(end: Date, start: Date) -> Step:
    """Completed months."""
    months = (end.year - start.year) * 12 + end.month - start.month
    return choose(
        ((months > 0) & (end.day < start.day), months - 1),
        ((months < 0) & (end.day > start.day), months + 1),
        otherwise=months,
    )
