"""The calendar app: an iCalendar file for each user."""

from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from evolvelab.benchmarks.officebench.desk import Desk
from evolvelab.benchmarks.officebench.formats import reading
from evolvelab.core.errors import Refused

if TYPE_CHECKING:
    from icalendar import Component

Time = Annotated[str, {"description": "YYYY-MM-DD HH:MM:SS"}]


def create_event(desk: Desk, user: str, summary: str, time_start: Time, time_end: Time) -> str:
    """Add an event to one user's calendar."""
    from icalendar import Event

    event = Event()
    event.add("summary", summary)
    event.add("dtstart", _parsed(time_start))
    event.add("dtend", _parsed(time_end))
    event.add("dtstamp", desk.today.replace(tzinfo=UTC))
    path = _calendar_file(desk, user)
    calendar = _read(path)
    calendar.add_component(event)
    path.write_bytes(calendar.to_ical())
    return "Event created."


def delete_event(desk: Desk, user: str, summary: str) -> str:
    """Remove the first event with this summary from one user's calendar."""
    path = desk.entry("/testbed/calendar", user, ".ics")
    if path.is_file():
        calendar = _read(path)
        for place, event in enumerate(calendar.subcomponents):
            if event.name == "VEVENT" and event.get("summary") == summary:
                del calendar.subcomponents[place]
                path.write_bytes(calendar.to_ical())
                return "Event deleted."
    raise Refused(f"{user} has no event with the summary {summary}.")


def list_events(desk: Desk, username: str) -> str:
    """List one user's events."""
    labels = {
        "summary": "Summary",
        "dtstart": "Start",
        "dtend": "End",
        "description": "Description",
        "location": "Location",
    }
    events = [
        "\n".join(f"{label}: {getattr(event[key], 'dt', event[key])}" for key, label in labels.items() if key in event)
        for event in _read(_calendar_file(desk, username)).walk("VEVENT")
    ]
    return "\n\n".join(events) or f"{username} has no events."


def spans(path: Path) -> list[tuple[datetime, datetime]]:
    """The start and end of each event, earliest first. A time without a zone is in UTC."""
    events = _read(path).walk("VEVENT")
    with reading(path, "calendar"):
        return sorted((_zoned(event.decoded("dtstart")), _zoned(event.decoded("dtend"))) for event in events)


def _calendar_file(desk: Desk, user: str) -> Path:
    """Even looking at a calendar creates it, as in OfficeBench."""
    path = desk.entry("/testbed/calendar", user, ".ics")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:EvolveLab\r\nEND:VCALENDAR\r\n")
    return path


def _read(path: Path) -> "Component":
    from icalendar import Calendar

    with reading(path, "calendar") as content:
        return Calendar.from_ical(content)


def _parsed(text: str) -> datetime:
    try:
        return datetime.strptime(text, "%Y-%m-%d %H:%M:%S")
    except ValueError as error:
        raise Refused(f"{text} is not a time of the form YYYY-MM-DD HH:MM:SS.") from error


def _zoned(moment: date) -> datetime:
    exact = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return exact if exact.tzinfo else exact.replace(tzinfo=UTC)


TOOLS = (create_event, delete_event, list_events)
