"""The four apps. Each operation puts one value on one of an app's lists, or takes it off."""

from dataclasses import dataclass

from evolvelab.core.tasks import Tool

_WORDS = {
    "person": "Alice Ben Carlos Diana Emma Frank Grace Henry Ivan Julia Kim Leo "
    "Maria Noah Omar Paula Ruth Sam Tom Victor Wei Xavier Yuri Zoe",
    "day": "Monday Tuesday Wednesday Thursday Friday",
    "item": "laptop phone monitor keyboard tablet printer camera chair",
    "project": "Apollo Atlas Delta Eagle Falcon Jupiter Mercury Neptune Orion Phoenix Saturn Titan",
    "team": "security finance legal facilities sales payroll",
    "queue": "approval billing compliance insurance support",
    "register": "assets visitors incidents contracts changes",
    "every": "day week month",
}
VALUES = {argument: tuple(words.split()) for argument, words in _WORDS.items()}


@dataclass(frozen=True)
class Operation:
    description: str
    argument: str
    list_name: str
    observation: str
    adds: bool = True


OPERATIONS = {
    "calendar.book": Operation("Book a meeting", "day", "meetings", "booked"),
    "calendar.cancel": Operation("Cancel a meeting", "day", "meetings", "cancelled", adds=False),
    "calendar.invite": Operation("Invite a person", "person", "guests", "invited"),
    "calendar.remind": Operation("Set a reminder", "every", "reminders", "set"),
    "mail.send": Operation("Write to a person", "person", "outbox", "sent"),
    "mail.notify": Operation("Notify a team", "team", "outbox", "notified"),
    "files.grant": Operation("Grant file access", "person", "readers", "granted"),
    "files.revoke": Operation("Revoke file access", "person", "readers", "revoked", adds=False),
    "files.create": Operation("Create a project's folder", "project", "folders", "created"),
    "files.archive": Operation("Archive a project's folder", "project", "archive", "archived"),
    "files.restore": Operation("Restore a project's folder", "project", "bin", "restored", adds=False),
    "files.log": Operation("Log the case in a register", "register", "entries", "logged"),
    "desk.order": Operation("Order equipment", "item", "orders", "ordered"),
    "desk.collect": Operation("Take equipment back", "item", "loans", "collected", adds=False),
    "desk.repair": Operation("Have equipment repaired", "item", "repairs", "repaired"),
    "desk.open": Operation("Open a ticket", "queue", "tickets", "opened"),
}


def tools() -> list[Tool]:
    return [
        Tool(
            name,
            f"{operation.description}.",
            {operation.argument: {"type": "string", "enum": list(VALUES[operation.argument])}},
            (operation.argument,),
        )
        for name, operation in OPERATIONS.items()
    ]
