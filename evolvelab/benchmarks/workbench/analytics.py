"""The website analytics app."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Annotated

from evolvelab.benchmarks.workbench.office import Date, DateBound, Office, Row, between, check_choice

COLUMNS = ("date_of_visit", "visitor_id", "page_views", "session_duration_seconds", "traffic_source", "user_engaged")
_SOURCES = ["direct", "referral", "search engine", "social media"]
_VALUES = ["total_visits", "session_duration_seconds", "user_engaged"]
_VALUES += [f"visits_{source.replace(' ', '_')}" for source in _SOURCES]
_PLOTS = ["bar", "line", "scatter", "histogram"]
Source = Annotated[str | None, {"enum": _SOURCES}]
Value = Annotated[str, {"enum": _VALUES}]
Plot = Annotated[str, {"enum": _PLOTS}]


def get_visitor_information_by_id(office: Office, visitor_id: str) -> list[Mapping[str, object]] | str:
    """Get every visit of one visitor."""
    rows = [row for row in office.visits.rows if row["visitor_id"] == visitor_id]
    return [{**row, "user_engaged": _engaged(row)} for row in rows] or "No visits found."


def total_visits_count(office: Office, time_min: DateBound = None, time_max: DateBound = None) -> dict[str, int]:
    """Count the visits on each day."""
    return {day: len(rows) for day, rows in _days(office, time_min, time_max)}


def engaged_users_count(office: Office, time_min: DateBound = None, time_max: DateBound = None) -> dict[str, int]:
    """Count the engaged users on each day."""
    return {day: sum(map(_engaged, rows)) for day, rows in _days(office, time_min, time_max)}


def traffic_source_count(
    office: Office, time_min: DateBound = None, time_max: DateBound = None, traffic_source: Source = None
) -> dict[str, int]:
    """Count the visits from one traffic source on each day."""
    return {
        day: sum(not traffic_source or row["traffic_source"] == traffic_source for row in rows)
        for day, rows in _days(office, time_min, time_max)
    }


def get_average_session_duration(
    office: Office, time_min: DateBound = None, time_max: DateBound = None
) -> dict[str, float]:
    """Get the mean session duration on each day, in seconds."""
    return {
        day: fmean(float(row["session_duration_seconds"] or 0) for row in rows)
        for day, rows in _days(office, time_min, time_max)
    }


def create_plot(office: Office, time_min: Date, time_max: Date, value_to_plot: Value, plot_type: Plot) -> str:
    """Plot a value over a range of days. Gives the plot's path."""
    check_choice("value_to_plot", value_to_plot, _VALUES)
    check_choice("plot_type", plot_type, _PLOTS)
    path = f"plots/{time_min}_{time_max}_{value_to_plot}_{plot_type}.png"
    office.plots = office.plots.stored_at_length([path])
    return path


def _engaged(row: Row) -> bool:
    return row["user_engaged"] == "True"


def _days(office: Office, first: str | None, last: str | None) -> list[tuple[str, list[Row]]]:
    days = defaultdict(list)
    for row in between(office.visits.rows, "date_of_visit", first, last):
        days[row["date_of_visit"] or ""].append(row)
    return sorted(days.items())


TOOLS = (
    get_visitor_information_by_id,
    total_visits_count,
    engaged_users_count,
    traffic_source_count,
    get_average_session_duration,
    create_plot,
)
