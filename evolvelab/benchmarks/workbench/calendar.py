"""The calendar app, and the staff directory."""

from datetime import datetime
from typing import Annotated

from evolvelab.benchmarks.workbench.office import SEARCH_LIMIT, Crash, Id, Office, Row, moment, pattern
from evolvelab.core.errors import Refused

COLUMNS = ("event_id", "event_name", "participant_email", "event_start", "duration")
Field = Annotated[str, {"enum": list(COLUMNS)}]
Time = Annotated[str, {"description": "YYYY-MM-DD HH:MM:SS"}]
TimeBound = Annotated[str | None, {"description": "YYYY-MM-DD HH:MM:SS, inclusive"}]
Minutes = Annotated[str, {"description": "In minutes"}]


def get_event_information_by_id(office: Office, event_id: Id, field: Field) -> Row:
    """Get one field of an event."""
    return office.events.field(event_id, field)


def search_events(
    office: Office, query: str | None = "", time_min: TimeBound = None, time_max: TimeBound = None
) -> list[Row] | str:
    """Find up to 5 events. The query is sought in the name and the participant; the bounds apply to the start."""
    search = pattern(query).search
    rows = [
        row for row in office.events.rows if search(row["event_name"] or "") or search(row["participant_email"] or "")
    ]
    if time_min:
        rows = [row for row in rows if _local(row["event_start"]) >= _local(time_min)]
    if time_max:
        rows = [row for row in rows if _local(row["event_start"]) <= _local(time_max)]
    return rows[:SEARCH_LIMIT] or "No events found."


def create_event(office: Office, event_name: str, participant_email: str, event_start: Time, duration: Minutes) -> str:
    """Create an event. Gives its id."""
    event_id = f"{office.events.next_id():08}"
    cells = (event_id, event_name, participant_email.lower(), event_start, duration)
    office.events = office.events.appended(cells, label=0)
    return event_id


def delete_event(office: Office, event_id: Id) -> str:
    """Delete an event."""
    office.events = office.events.deleted(event_id)
    return "Event deleted."


def update_event(office: Office, event_id: Id, field: Field, new_value: str) -> str:
    """Change one field of an event."""
    value = new_value.lower() if field == "participant_email" else new_value
    office.events = office.events.updated(event_id, field, value)
    return "Event updated."


def find_email_address(office: Office, name: str | None = "") -> list[str]:
    """Find colleagues' email addresses by a first or last name."""
    if name == "":
        raise Refused("name is needed.")
    search = pattern(name and name.lower()).search
    return [address for address in office.addresses if search(address)]


def _local(text: str | None) -> datetime:
    time = moment(text)
    if time.tzinfo:
        raise Crash(f"{text} has a time zone, and the calendar has none.")
    return time


TOOLS = (get_event_information_by_id, search_events, create_event, delete_event, update_event)
DIRECTORY_TOOLS = (find_email_address,)
