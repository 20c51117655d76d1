"""The kinds of request. A request says what is wanted, and never what the house rules add to it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    name: str
    slots: tuple[str, str]
    asked: tuple[str, ...]
    """The tools that the request itself calls for."""
    rules: int
    """How many actions the house adds. It is the same in every house, so that houses are equally hard."""
    wordings: tuple[str, ...]
    unseen_wordings: tuple[str, ...]


def _family(name: str, slots: str, asked: str, rules: int, *wordings: str) -> Family:
    first, second = slots.split()
    return Family(name, (first, second), tuple(asked.split()), rules, wordings[:4], wordings[4:])


# fmt: off
FAMILIES = (
    _family(
        "onboarding", "person item", "files.grant desk.order", 1,
        "Onboard {person} with file access and a {item}.",
        "{person} is a new hire and needs file access and a {item}.",
        "Set up our new hire {person}: file access and a {item}.",
        "{person} joins the company. Arrange file access and a {item}.",
        "It is {person}'s first day, with no {item} and no way into the drive.",
        "We just recruited {person}, who should get the shared drive and a {item}.",
    ),
    _family(
        "offboarding", "person item", "files.revoke desk.collect", 2,
        "Offboard {person}: end file access and take back the {item}.",
        "{person} is leaving the company. End access and get the {item} back.",
        "{person} has resigned. Remove access and collect the {item}.",
        "Close the access of {person}, who is leaving, and collect the {item}.",
        "It is {person}'s last day, so no more drive and no more {item}.",
        "{person} quit and still holds a login and a {item}.",
    ),
    _family(
        "meeting", "person day", "calendar.book calendar.invite", 0,
        "Book a meeting on {day} and invite {person}.",
        "Set up a meeting with {person} on {day}.",
        "I want to meet {person} on {day}.",
        "Schedule a {day} meeting with {person}.",
        "Get {person} and me in a room on {day}.",
        "{person} and I should catch up on {day}.",
    ),
    _family(
        "cancellation", "person day", "calendar.cancel mail.send", 0,
        "Cancel the meeting on {day} and tell {person}.",
        "Call off {day}'s meeting and write to {person}.",
        "The {day} meeting is off. Let {person} know.",
        "Drop the meeting on {day} and mail {person} about it.",
        "I cannot make it on {day} after all, and {person} should hear so.",
        "Scrap our {day} session, with apologies to {person}.",
    ),
    _family(
        "project-start", "project day", "files.create calendar.book", 1,
        "Start project {project} with a folder and a kickoff on {day}.",
        "New project {project} needs a folder and a kickoff on {day}.",
        "Launch project {project}: make its folder, kickoff on {day}.",
        "Project {project} begins. Create the folder and book a {day} kickoff.",
        "{project} got the green light: a place for its files, first session {day}.",
        "We are taking on {project}. Give it storage and gather us on {day}.",
    ),
    _family(
        "project-end", "project person", "files.archive mail.send", 1,
        "Close project {project}: archive it and tell {person}.",
        "Project {project} is finished. Archive it and write to {person}.",
        "Archive the completed project {project} and inform {person}.",
        "Wrap up project {project}, archive its folder and mail {person}.",
        "We are through with {project}. Shelve the files and let {person} know.",
        "{project} has shipped, so put it away and drop {person} a line.",
    ),
    _family(
        "repair", "person item", "desk.repair", 1,
        "Repair the broken {item} of {person}.",
        "{person}'s {item} is broken. Get it repaired.",
        "{person} has a faulty {item} that needs repair.",
        "Have the damaged {item} fixed for {person}.",
        "The {item} that {person} uses stopped working and can be mended.",
        "{person} dropped a {item}, and a technician should see to it.",
    ),
    _family(
        "loss", "person item", "desk.order", 2,
        "{person} lost a {item}. Order another.",
        "Order a {item} for {person}, whose own was lost.",
        "{person}'s {item} is missing, so order a new one.",
        "Replace the {item} that {person} has lost.",
        "{person} cannot find the {item} anywhere. Buy one.",
        "A {item} vanished from {person}'s office and we must get another.",
    ),
    _family(
        "interview", "person day", "calendar.book", 1,
        "Book a job interview on {day} for the candidate {person}.",
        "Candidate {person} comes for an interview on {day}. Book it.",
        "Schedule the applicant {person}'s interview for {day}.",
        "We interview {person} for the job on {day}. Reserve the time.",
        "{person} applied for our vacancy, and we need a slot on {day}.",
        "Hold an hour on {day} to see whether we should hire {person}.",
    ),
    _family(
        "recovery", "project person", "files.restore", 1,
        "Restore the {project} folder that {person} deleted.",
        "{person} deleted the {project} folder by mistake. Restore it.",
        "Recover the deleted {project} files for {person}.",
        "The {project} folder was deleted and {person} wants it back.",
        "{person} wiped out {project} by accident. Undo that.",
        "Get {project} out of the bin, where {person} put it.",
    ),
    _family(
        "upgrade", "person item", "desk.collect desk.order", 0,
        "Upgrade {person}'s {item}: collect the old one and order a new one.",
        "{person} is due an upgrade. Take the old {item} and order a newer one.",
        "Swap {person}'s old {item} for a newer model.",
        "Collect the outdated {item} from {person} and order an upgrade.",
        "{person} should trade in that ancient {item} for this year's.",
        "Exchange the {item} of {person} for a better one.",
    ),
    _family(
        "audit", "person day", "files.grant calendar.book", 1,
        "Give the auditor {person} file access and book the audit on {day}.",
        "{person} audits us on {day}. Grant access and book the time.",
        "Prepare {day}'s audit: access for {person} and a booking.",
        "The audit is on {day}. Book it and let {person} into the files.",
        "{person} inspects our accounts on {day}, and needs the drive and a slot.",
        "For {day}'s outside review, open the drive to {person} and hold a room.",
    ),
    _family(
        "sick-leave", "person day", "calendar.cancel", 1,
        "{person} is sick. Clear {day}'s meeting.",
        "{person} is on sick leave, so cancel {day}.",
        "Clear the calendar on {day} because {person} is ill.",
        "{person} called in sick for {day}. Free the calendar.",
        "{person} has the flu and will miss what is planned for {day}.",
        "A doctor told {person} to stay in bed, so {day} cannot go ahead.",
    ),
    _family(
        "breach", "person project", "files.revoke", 2,
        "{person}'s account was hacked and {project} leaked. Block it.",
        "Block the hacked account of {person}, which leaked {project}.",
        "A hacker read {project} through {person}'s account. Revoke its access.",
        "Data breach in {project}: lock the account of {person}.",
        "Someone stole {person}'s password and got into {project}. Shut them out.",
        "{person} fell for phishing, which exposed {project}. Cut the login off.",
    ),
    _family(
        "transfer", "person project", "files.grant mail.send", 0,
        "{person} moves to team {project}. Grant access and send a welcome.",
        "Add {person} to team {project} with access and a welcome mail.",
        "Transfer {person} to team {project}: give access, then say welcome.",
        "Welcome {person} to team {project} by mail, and grant access.",
        "{person} is reassigned to {project}, and needs the drive and a greeting.",
        "{project} borrows {person} from now on. Open the drive and write hello.",
    ),
    _family(
        "return", "person item", "desk.collect", 1,
        "{person} returns a borrowed {item}. Collect it.",
        "The loan of a {item} to {person} is over. Take it back.",
        "Collect the {item} that {person} borrowed.",
        "{person} is done with the {item} on loan. Pick it up.",
        "We lent {person} a {item}, and it is due today.",
        "{person} wants to hand in the spare {item}.",
    ),
)
# fmt: on
