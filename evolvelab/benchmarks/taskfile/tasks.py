"""From rows to tasks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from evolvelab.benchmarks.matching import has_decimal_comma, numbers
from evolvelab.benchmarks.taskfile.columns import SECOND_CHOICES, USUAL_NAMES, Columns, listed, simplified
from evolvelab.benchmarks.taskfile.table import Row, Table, Unreadable, as_json, as_text
from evolvelab.core.digest import digest
from evolvelab.core.errors import InputError
from evolvelab.core.files import tidy
from evolvelab.core.messages import content_text, is_message
from evolvelab.core.tasks import Task


def read_tasks(table: Table, columns: Columns, *, need_answers: bool) -> tuple[list[Task], Columns]:
    """A task for each row that is not blank, and the columns that were used. Blank rows leave `table`."""
    names = _align(table)
    found = columns.found_in(names, table.source)
    if need_answers and not found.answer:
        missing = columns.missing("answer", names, table.source)
        raise InputError(
            f"{missing} Tasks without answers need your own --scorer or --environment, "
            "or --scorer agent if your agent scores itself."
        )
    tasks: list[Task] = []
    places: dict[str, str] = {}
    for row in table.rows:
        query, answer, id_, family = (_text(table, row, name) for name in found)
        required = {found.query: query, found.id: id_, found.answer if need_answers else None: answer}
        if blank := next((name for name, value in required.items() if name and not value), None):
            raise table.error(row, f"{blank!r} is empty. Fill it in, or remove the row.")
        if id_ in places:
            raise table.error(row, f"the id {id_!r} is also on {places[id_]}. Change one, or use another --id-column.")
        data = {name: as_json(row.values.get(name)) for name in names if name not in found}
        tasks.append(Task(id_ or str(len(tasks) + 1), query, answer, family, data=data))
        places[tasks[-1].id] = row.place
    _note_contradictions(tasks, table)
    return _with_one_spelling(tasks, table), found


def _align(table: Table) -> list[str]:
    """Drop blank rows, and give the columns' names. Records that spell a key in two ways get its first spelling."""
    spellings: dict[str, str] = {}
    aligned: dict[tuple[str, ...], list[str]] = {}
    rows = []
    for row in table.rows:
        if not isinstance(row.values, Mapping):
            raise table.error(row, 'a task is an object, such as {"query": "2 + 2?", "answer": "4"}.')
        keys = tuple(row.values)
        if keys not in aligned:
            names = [spellings.setdefault(simplified(key), key.strip()) for key in keys]
            aligned[keys] = names if len(set(names)) == len(names) else list(keys)
        if any(as_text(value).strip() for value in row.values.values()):
            rows.append(Row(row.place, dict(zip(aligned[keys], row.values.values(), strict=True))))
    if not rows:
        raise InputError(f"{table.source}: there are no tasks in it. Add a row for each.")
    table.rows = rows
    return list(dict.fromkeys(name for names in aligned.values() for name in names))


def _text(table: Table, row: Row, column: str | None) -> str:
    value = row.values.get(column)
    if isinstance(value, Unreadable):
        raise table.error(row, f"{column!r} holds {value}.")
    if isinstance(value, list) and value and all(map(is_message, value)):
        value = "\n\n".join(content_text(message.get("content")) for message in value)
    text = tidy(as_text(value)).replace("\r\n", "\n")
    if re.search("[\ud800-\udfff]", text):
        raise table.error(row, f"{column!r} holds half of a character, as when an emoji is cut. Remove it.")
    indented_code = "\n" in text and text.startswith(("  ", "\t"))
    return text.rstrip() if indented_code else text.strip()


def _with_one_spelling(tasks: list[Task], table: Table) -> list[Task]:
    usual: dict[str, str] = {}
    families = {}
    for family, _ in Counter(task.family for task in tasks).most_common():
        families[family] = usual.setdefault(simplified(family).rstrip("."), family)
        if families[family] != family:
            table.notices.append(f"The family {family!r} was read as {families[family]!r}.")
    return [replace(task, family=families[task.family]) for task in tasks]


def _note_contradictions(tasks: Sequence[Task], table: Table) -> None:
    repeated = Counter(task.query for task in tasks)
    first: dict[str, tuple[str, str]] = {}
    for task, row in zip(tasks, table.rows, strict=True):
        if repeated[task.query] > 1:
            answer, place = first.setdefault(digest(task.query, task.data), (task.answer, row.place))
            if answer != task.answer:
                table.notices.append(f"The same query has different answers, as on {place} and {row.place}.")
                return


def revealing_columns(tasks: Sequence[Task], table: Table) -> list[str]:
    """The other columns that would give the answer away: named like one, or a copy of it."""

    def reveals(name: str, values: Sequence[Any]) -> bool:
        copied = all(
            task.answer and as_text(value).strip() == task.answer for task, value in zip(tasks, values, strict=True)
        )
        return copied or simplified(name) in (*USUAL_NAMES["answer"], *SECOND_CHOICES["answer"])

    hidden = [name for name in tasks[0].data if reveals(name, [task.data[name] for task in tasks])]
    if hidden:
        table.notices.append(f"Hidden from the agent, like the answer: {listed(hidden)}.")
    return hidden


def check_numbers(tasks: Sequence[Task], table: Table) -> None:
    """For the numeric scorer, every answer must be one number that can be read in only one way."""
    comma = next((task.answer for task in tasks if has_decimal_comma(task.answer)), None)
    for task, row in zip(tasks, table.rows, strict=True):
        if len(numbers(task.answer)) != 1:
            raise table.error(row, f"the answer {task.answer!r} is not one number. Correct it, or change --scorer.")
        if comma and re.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*", task.answer):
            raise table.error(
                row,
                f"the answer {task.answer!r} can be read in two ways, since {comma!r} has a decimal comma. "
                "Write the answers with decimal points and no thousands separators.",
            )
