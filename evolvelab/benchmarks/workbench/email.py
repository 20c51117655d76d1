"""The email app."""

from typing import Annotated

from evolvelab.benchmarks.workbench.office import NOW, SEARCH_LIMIT, Crash, DateBound, Id, Office, Row, moment
from evolvelab.core.errors import Refused

COLUMNS = ("email_id", "inbox/outbox", "sender/recipient", "subject", "sent_datetime", "body")
Field = Annotated[str, {"enum": list(COLUMNS)}]


def get_email_information_by_id(office: Office, email_id: Id, field: Field) -> Row:
    """Get one field of an email."""
    return office.emails.field(email_id, field)


def search_emails(
    office: Office, query: str | None = "", date_min: DateBound = None, date_max: DateBound = None
) -> list[Row] | str:
    """Find up to 5 emails, newest first. Each word of the query must be in the subject, the body or the address."""
    if query is None:
        raise Crash("The text to search for is null.")
    words = query.lower().split()
    texts = ((row, f"{row['subject']} {row['body']} {row['sender/recipient']}".lower()) for row in office.emails.rows)
    rows = [row for row, text in texts if all(word in text for word in words)]
    rows.sort(key=lambda row: row["sent_datetime"] or "", reverse=True)
    if date_min:
        rows = [row for row in rows if moment(row["sent_datetime"]).date() >= moment(date_min).date()]
    if date_max:
        rows = [row for row in rows if moment(row["sent_datetime"]).date() <= moment(date_max).date()]
    return rows[:SEARCH_LIMIT] or "No emails found."


def send_email(office: Office, recipient: str, subject: str, body: str) -> str:
    """Send an email to one address."""
    if "@" not in recipient or "." not in recipient:
        raise Refused(f"{recipient} is not an email address.")
    cells = (str(office.emails.next_id()), "outbox", recipient.lower(), subject, str(NOW), body)
    office.emails = office.emails.stored_at_length(cells)
    return "Email sent."


def delete_email(office: Office, email_id: Id) -> str:
    """Delete an email."""
    office.emails = office.emails.deleted(email_id)
    return "Email deleted."


def forward_email(office: Office, email_id: Id, recipient: str) -> str:
    """Forward an email to one address."""
    original = office.emails.find(email_id)
    send_email(office, recipient, f"FW: {original['subject']}", original["body"] or "")
    return "Email forwarded."


def reply_email(office: Office, email_id: Id, body: str) -> str:
    """Reply to an email."""
    original = office.emails.find(email_id)
    send_email(office, original["sender/recipient"] or "", original["subject"] or "", body)
    return "Reply sent."


TOOLS = (get_email_information_by_id, search_emails, send_email, delete_email, forward_email, reply_email)
