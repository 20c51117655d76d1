import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolvelab.agents.grammar import action_or_ending, any_call, grammar
from evolvelab.core.tasks import Action, Tool
from evolvelab.core.transcript import read_action, write_action

_PART = re.compile(r'"((?:[^"\\]|\\.)*)"|(\[(?:[^\]\\]|\\.)*\]|\{[\d,]+\}|[()|?])|([a-z]+)|\s+')

SEND = Tool("mail.send", "", {"to": {"enum": ["Kim", 'Dr "No"\\']}}, ("to",))
SEARCH = Tool(
    "search",
    "",
    {
        "limit": {"type": "integer"},
        "text": {"type": "string"},
        "exact": {"type": "boolean"},
        "near": {"type": ["number", "null"]},
        "tags": {"type": "array", "items": {"enum": ["a", "b"]}},
        "where": {"type": "object"},
    },
    ("text",),
)
PLAY = Tool("play", "", {"artist": {"type": "string"}, "song": {"type": "string"}})


def allows(root, text):
    """The grammars have no recursion, so each is a regular expression."""
    rules = dict(line.split(" ::= ") for line in grammar(root).splitlines())

    def translate(part):
        if part[1] is not None:
            literal = re.sub(r"\\x(..)|\\(.)", lambda escape: escape[2] or chr(int(escape[1], 16)), part[1])
            return f"(?:{re.escape(literal)})"
        return f"(?:{_PART.sub(translate, rules[part[3]])})" if part[3] else part[2] or ""

    return bool(re.fullmatch(_PART.sub(translate, rules["root"]), text))


@pytest.mark.parametrize(
    ("line", "allowed"),
    [
        ('Action: mail.send(to="Kim")', True),
        (f"Action: {write_action(Action('mail.send', {'to': SEND.parameters['to']['enum'][1]}))}", True),
        ('Action: search(text="x")', True),
        ('Action: search(limit=3, text="", exact=true, near=-1.5, tags=["a", "b"], where={"k": 1})', True),
        ('Action: search(text="x", near=null, tags=[])', True),
        ("Action: play()", True),
        ('Action: play(song="Hey")', True),
        ("Done.", True),
        ("Answer: 42", True),
        ('Action: mail.send(to="Bob")', False),
        ("Action: search(limit=3)", False),
        ('Action: search(limit="3", text="x")', False),
        ('Action: play(song="a", song="b")', False),
        (f'Action: play(song="{"la" * 100}")', False),
        ("Answer: two\nlines", False),
    ],
)
def test_only_well_formed_lines_are_allowed(line, allowed):
    assert allows(action_or_ending(any_call([SEND, SEARCH, PLAY], None, ())), line) == allowed


def test_the_worlds_choices_replace_a_free_argument():
    root = any_call([PLAY], [Action("play", {"song": "Hey"})], ())
    assert allows(root, 'play(song="Hey")')
    assert not allows(root, 'play(song="Ho")')


def test_a_refused_call_is_left_out_unless_it_is_the_only_one():
    hey, ho = (Action("play", {"song": song}) for song in ("Hey", "Ho"))
    assert not allows(any_call([PLAY], [hey, ho], [hey]), write_action(hey))
    assert allows(any_call([PLAY], [hey], [hey]), write_action(hey))


_JSON = st.recursive(st.none() | st.booleans() | st.integers() | st.text(), st.lists, max_leaves=4)


@given(st.dictionaries(st.from_regex(r"[a-z_]{1,8}", fullmatch=True), _JSON, max_size=3))
def test_a_written_action_reads_back_unchanged(arguments):
    action = Action("app.tool", arguments)
    assert read_action(write_action(action)) == action


@pytest.mark.parametrize("text", ["", "tool", 'tool(a="cut', "tool(a=1", "(a=1)", "tool(a=1) and more"])
def test_other_text_is_no_action(text):
    assert read_action(text) is None
