"""What a designer model is told before it writes a component."""

from evolvelab.core.memory import Slot
from evolvelab.providers.sandbox import MEGABYTES, SECONDS, SUBSET
from evolvelab.providers.written.host import describe_host

_GENES = """\
A written component is `{"use": "written", "name": ..., "description": ..., "code": ..., "model_calls": ...}`.
- `name`: a few words of letters, digits, spaces, `_` or `-`, at most 40 characters.
- `code`: Python that defines the function of its slot, and any helpers. It holds a method, never a task or an answer.
- `model_calls`: the most times that one call of the function may call `llm`, from 0 (the default) to 8. One call more \
is a failure. Each call adds to the candidate's cost and delay.
Its bank's store must be `table` or `graph`."""

_DATA = """\
A record is a dict:
- `id`; `kind`; `key` (what searches match); `body` (what the agent reads); `fields` (the encoder's own data, so read \
it with `.get`); `role` (the only agent of a team that may see it, or ""); `passed` (how its episode went, or None)
- `uses` and `wins` (judged episodes that it was served to, and how many passed); `streak` (its latest failures in a \
row); `votes`; `importance`; `created` and `last_used` (on the clock, which counts the episodes learned from)"""

_EPISODE = """\
An episode is a dict:
- `query`; `opening` (the first observation); `answer`; `passed` (True, False, or None if nobody judged it)
- `steps`: dicts of `tool`, `arguments`, `observation`, `failed`, `thought`, `role` and `subtask`
- `note`, `correction` (the right steps) and `right_answer`: empty unless a reviewer gave them
- `transcript`: the episode as `Task: ...`, `Action: tool(name="value")` and `Result: ...` lines, then `Done.` or \
`Answer: ...`. A small agent model copies only from bodies in this form.

A change is one of three dicts, with no other keys:
- a new record: `{"body": str, "key": str, "kind": str, "fields": dict, "passed": bool, "role": str, "importance": \
0 to 10}`. Only `body` is required, and `key` defaults to it. `kind` is one word, and never `skill`.
- `{"amend": id, "body": new text, "votes": number to add}`, where the last two are optional
- `{"retire": id}`"""

_FUNCTIONS: dict[Slot, str] = {
    "encode": """\
`def encode(episode)` returns a list of changes, which may be empty. It replaces the bank's encoder, and is called for \
each episode that the gene `outcomes` accepts: "success" (the default), "failure" or "all". Unless the gene \
`corrections` is false, it is also called with a failure's correction, as an episode that passed. The episodes of one \
batch do not see each other's records.""",
    "retrieve": """\
`def retrieve(request)` returns what to serve, best first, as a list that may be empty. Each entry is a record's id, \
or `{"text": str, "sources": [ids]}` for text that you composed from records. It changes nothing, and must cope with \
an empty bank. It replaces the stage that selects (`rank`, `all`), and takes that stage's genes `when` ("start", the \
default; "steps"; "always"), `every`, `placement`, `order` and `budget` (tokens; the rest is left out).
`request` is a dict of `query` (the task), `subtask` and `role` (in a team, else ""), `step` (0 at the start), `state` \
(the latest observation), `context` (the transcript so far) and `clock`.""",
    "manage": """\
`def manage(review)` returns a list of changes, which may be empty. It is one stage of the manage slot, and is called \
after each batch of episodes has been stored. `review` is a dict of `outcomes` (for each episode, `{"episode": ..., \
"served": [records that it was given]}`), `added` (the batch's new records), `count` (of the bank's records) and \
`clock`.""",
}

EXAMPLES: dict[Slot, str] = {
    "encode": """\
def encode(episode):
    tools = [step["tool"] for step in episode["steps"] if not step["failed"]]
    for known in nearest(episode["query"], 3):
        if known["score"] > 0.9 and known["fields"].get("tools") == tools:
            return [{"amend": known["id"], "votes": 1}]
    return [{"key": episode["query"], "body": episode["transcript"], "fields": {"tools": tools}}]""",
    "retrieve": """\
def retrieve(request):
    found = nearest(request["subtask"] or request["query"], 12)
    found.sort(key=lambda record: -record["score"] * (record["wins"] + 1) / (record["uses"] + 2))
    return [record["id"] for record in found[:3]]""",
    "manage": """\
def manage(review):
    changes = []
    for new in review["added"]:
        for old in nearest(new["key"], 5):
            if old["id"] < new["id"] and old["score"] > 0.9 and old["streak"] > 0:
                changes.append({"retire": old["id"]})
    return changes""",
}

WRITABLE: tuple[Slot, ...] = tuple(_FUNCTIONS)


def writing_guide(*slots: Slot) -> str:
    """How to write a component for these slots, or for all that can be written."""
    chosen = [slot for slot in WRITABLE if slot in slots or not slots]
    sections = [
        _GENES,
        f"{SUBSET}\n- One call may compute for {SECONDS:g} s, in {MEGABYTES} MB. An error drops the candidate.",
        f"These functions need no import. They see this bank's records only.\n{describe_host()}",
        _DATA,
        *([_EPISODE] if chosen != ["retrieve"] else []),
        *(f"{_FUNCTIONS[slot]}\n\n```python\n{EXAMPLES[slot]}\n```" for slot in chosen),
    ]
    return "\n\n".join(sections)
