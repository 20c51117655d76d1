"""The email app: a folder of messages for each user."""

from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path

from evolvelab.benchmarks.officebench.desk import Desk, unquoted
from evolvelab.benchmarks.officebench.formats import reading
from evolvelab.core.errors import Refused

_PREVIEW = 20


def send_email(desk: Desk, sender: str, recipient: str, subject: str, content: str) -> str:
    """Send an email to one person. Both mailboxes keep it as <subject>.eml."""
    sender, recipient = (_user(name) for name in (sender, recipient))
    subject = " ".join(unquoted(subject).splitlines())
    message = EmailMessage()
    # Names are shown as they were given, though one with a space in it would be no valid address.
    message.set_raw("From", f"{sender}@example.com")
    message.set_raw("To", f"{recipient}@example.com")
    message["Subject"] = subject
    message.set_content(unquoted(content), cte="8bit")
    written = message.as_bytes(policy=policy.default.clone(utf8=True, max_line_length=None))
    for user in (sender, recipient):
        desk.entry(desk.shown(_mailbox(desk, user)), subject, ".eml").write_bytes(written)
    return "Email sent."


def list_emails(desk: Desk, username: str) -> str:
    """List one user's emails, with the id and the first few letters of each."""
    return mailbox_text(_mailbox(desk, username), limit=_PREVIEW) or f"{username} has no emails."


def read_email(desk: Desk, username: str, email_id: str) -> str:
    """Read one of a user's emails."""
    path = desk.entry(desk.shown(_mailbox(desk, username)), email_id.removesuffix(".eml"), ".eml")
    if not path.is_file():
        raise Refused(f"{username} has no email with the id {email_id}.")
    return _message_text(path)


def mailbox_text(folder: Path, *, limit: int | None = None) -> str:
    files = sorted(path for path in folder.glob("*.eml") if path.is_file())
    return "\n\n".join(f"Email ID: {path.name}\n{_message_text(path, limit)}" for path in files)


def _message_text(path: Path, limit: int | None = None) -> str:
    with reading(path, "email") as content:
        message = message_from_bytes(content, policy=policy.default.clone(header_factory=_as_text))
        parts = [part for part in message.walk() if part.get_content_type() in ("text/plain", "text/html")]
        body = "\n".join(part.get_content() for part in parts).strip()
        headers = "".join(f"{name}: {message.get(name, '')}\n" for name in ("From", "To", "Subject"))
    return f"{headers}Content: {body[:limit]}"


def _as_text(name: str, value: str) -> str:
    """Addresses are read as plain text, which keeps the ones that are not well formed."""
    header: str = policy.default.header_factory("Subject" if name.lower() in ("from", "to") else name, value)
    return header


def _user(name: str) -> str:
    return " ".join(unquoted(name).partition("@")[0].split())


def _mailbox(desk: Desk, user: str) -> Path:
    """Even looking at a mailbox creates it, as in OfficeBench."""
    folder = desk.entry("/testbed/emails", _user(user))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


TOOLS = (send_email, list_emails, read_email)
