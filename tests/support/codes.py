"""A task file that only memory can solve, and user agents for it. Each office has a code that no query gives away."""

import csv
import re
import shutil

OFFICES = ["Aberdeen", "Bergen", "Cadiz", "Dresden", "Espoo", "Florence", "Ghent", "Haarlem"]


def code_of(query):
    return f"code{OFFICES.index(office_of(query)) * 7}"


def office_of(query):
    return re.search(r"the (\w+) office", query)[1]


def rows(count=160):
    queries = [f"Give the code of the {OFFICES[n % len(OFFICES)]} office for ticket {n}" for n in range(count)]
    return [{"id": f"t{n}", "question": query, "answer": code_of(query)} for n, query in enumerate(queries)]


def write_project(folder, count=160):
    """Writes tasks.csv, which it gives, and this file as agents.py."""
    shutil.copyfile(__file__, folder / "agents.py")
    with (folder / "tasks.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["id", "question", "answer"])
        writer.writeheader()
        writer.writerows(rows(count))
    return folder / "tasks.csv"


def solve(task, memory):
    known = re.search(rf"{office_of(task.query)} office.*\nAnswer: (\w+)", memory.recall(task.query))
    return known[1] if known else "unknown"


def deaf(task, memory):
    return "unknown"


def broken(task, memory):
    raise ValueError("no credit left")
