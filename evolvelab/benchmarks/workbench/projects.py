"""The project management app. Its schemas name no list or board: an agent learns them by searching, or by refusal."""

from typing import Annotated

from evolvelab.benchmarks.workbench.office import Date, Id, Office, Row, check_choice, matching
from evolvelab.core.errors import Refused

COLUMNS = ("task_id", "task_name", "assigned_to_email", "list_name", "due_date", "board")
_CHOICES = {
    "list_name": ("Backlog", "In Progress", "In Review", "Completed"),
    "board": ("Back end", "Front end", "Design"),
}
Field = Annotated[str, {"enum": list(COLUMNS)}]


def get_task_information_by_id(office: Office, task_id: Id, field: Field) -> Row:
    """Get one field of a task."""
    return office.tasks.field(task_id, field)


def search_tasks(
    office: Office,
    task_name: str | None = None,
    assigned_to_email: str | None = None,
    list_name: str | None = None,
    due_date: Annotated[str | None, {"description": "YYYY-MM-DD"}] = None,
    board: str | None = None,
) -> list[Row]:
    """Find the tasks that match every given field. Give at least one."""
    patterns = dict(zip(COLUMNS[1:], (task_name, assigned_to_email, list_name, due_date, board), strict=True))
    if not any(patterns.values()):
        raise Refused("Give at least one field to search by.")
    return matching(office.tasks.rows, patterns)


def create_task(
    office: Office, task_name: str, assigned_to_email: str, list_name: str, due_date: Date, board: str
) -> str:
    """Create a task. Gives its id."""
    given = zip(COLUMNS[1:], (task_name, assigned_to_email, list_name, due_date, board), strict=True)
    cells = [_checked(office, field, value) for field, value in given]
    task_id = f"{office.tasks.next_id():08}"
    office.tasks = office.tasks.appended([task_id, *cells], label=0).renumbered()
    return task_id


def delete_task(office: Office, task_id: Id) -> str:
    """Delete a task."""
    office.tasks = office.tasks.deleted(task_id)
    return "Task deleted."


def update_task(office: Office, task_id: Id, field: Field, new_value: str) -> str:
    """Change one field of a task."""
    value = _checked(office, field, new_value)
    office.tasks.field(task_id, field)
    office.tasks = office.tasks.updated(task_id, field, value)
    return "Task updated."


def _checked(office: Office, field: str, value: str) -> str:
    if field in _CHOICES:
        check_choice(field, value, _CHOICES[field])
    if field != "assigned_to_email":
        return value
    if all((row[field] or "").lower() != value.lower() for row in office.tasks.rows):
        raise Refused(f"{value} is not the address of a team member.")
    return value.lower()


TOOLS = (get_task_information_by_id, search_tasks, create_task, delete_task, update_task)
