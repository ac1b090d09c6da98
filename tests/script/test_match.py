"""Compiled `when`s against the plain meaning of each key."""

import re
from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulators.registry import CLIS
from emulators.runtime import timelimit
from emulators.script import match, miss
from emulators.script.compiler import compile_value
from emulators.script.patterns import analyse
from emulators.script.plan import Plan

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)
TEXTS = st.text("abAB \n", max_size=6)
GLOBS = st.sampled_from(["*", "a*", "?b", "[ab]b", "ab", "p/ab"])
PATTERNS = st.builds(
    str.__add__,
    st.sampled_from(["", "", "(?i)", "(?x)", "(?s)"]),
    st.recursive(
        st.sampled_from(
            [
                "a",
                "b",
                "ab",
                "A",
                " ",
                ".",
                "[ab]",
                r"\w",
                r"\b",
                "^",
                "$",
                "[]a]",
                r"\x61",
                r"\ ",
                "a{0}",
                "b{,1}",
                "a+?",
                "(?#b)",
            ]
        ),
        lambda inner: st.builds(
            str.format,
            st.sampled_from(
                ["{}{}", "{}{}", "{}|{}", "({}){}", "(?i:{}){}", "(?:{})?{}", "(?:{})*{}", "(?!{}){}", "({}|){}"]
            ),
            inner,
            inner,
        ),
        max_leaves=5,
    ),
)
WHENS = st.fixed_dictionaries(
    {},
    optional={
        "prompt": st.text("ab", max_size=2),
        "system": st.text("ab", max_size=1),
        "regex": st.sampled_from(["a+b", "^b", "(?i)A"]),
        "cli": st.lists(st.sampled_from(CLIS), min_size=2),
        "model": GLOBS,
        "effort": GLOBS,
        "read_only": st.booleans(),
        "schema": st.booleans(),
        "turn": st.integers(1, 2),
    },
)
REQUESTS = st.builds(
    match.PromptRequest,
    TEXTS,
    st.sampled_from(CLIS),
    model=st.sampled_from(["ab", "bb", "p/ab"]),
    effort=st.sampled_from([None, "ab"]),
    system=TEXTS,
    read_only=st.booleans(),
    schema=st.sampled_from([None, {}]),
    turn=st.integers(1, 2),
)
MEANINGS = {
    "prompt": lambda wanted, request: wanted in request.prompt,
    "system": lambda wanted, request: wanted in request.system,
    "regex": lambda wanted, request: re.search(wanted, request.prompt),
    "cli": lambda wanted, request: request.cli in wanted,
    "model": lambda wanted, request: any(fnmatchcase(name, wanted) for name in (request.model, request.model[-2:])),
    "effort": lambda wanted, request: fnmatchcase(request.effort or "", wanted),
    "read_only": lambda wanted, request: wanted is request.read_only,
    "schema": lambda wanted, request: wanted is (request.schema is not None),
    "turn": lambda wanted, request: wanted == request.turn,
}


@SEEDED
@given(WHENS, REQUESTS)
def test_an_entry_holds_when_every_key_does_and_a_miss_names_the_others(when, asked):
    plan = Plan(compile_value({"turns": [{"when": when, "reply": "a"}]}, folder=".", origin="")[1], "")
    failing = {key for key, wanted in when.items() if not MEANINGS[key](wanted, asked)}
    assert (match.first(plan.turns, asked)[0] is None) == bool(failing)
    assert set(miss.nearest(plan, asked)["keys"]) == failing


@SEEDED
@given(PATTERNS, st.lists(TEXTS, min_size=10, max_size=10))
def test_the_literal_never_hides_a_match(pattern, texts):
    try:
        literal = analyse(pattern)[0]["literal"]
    except ValueError:
        return
    for text in [*texts, "ab", "AB", "Ab", "aB", "a", "b", ""]:
        assert literal in text or not re.search(pattern, text)


@pytest.mark.parametrize(
    ("pattern", "literal"),
    [
        (r"add (\w+) to the list", " to the list"),
        ("(?i)abc", ""),
        ("ab(?i:cdef)", "ab"),
        ("a|bc", ""),
        ("abc?", "ab"),
        (r"(?P<x>\w+) (in\.py)(x|y)", " in.py"),
        (r"\x41bz[)|]c{2}", "z"),
        ("(ab)*c(?=def)", "c"),
    ],
)
def test_the_literal(pattern, literal):
    assert analyse(pattern)[0]["literal"] == literal


def plan_of(*whens):
    turns = [{"when": when, "reply": "a"} for when in whens]
    return Plan(compile_value({"turns": turns}, folder=".", origin="")[1], "")


def test_the_first_entry_wins_whether_or_not_it_needs_a_search():
    plan = plan_of({"regex": "^b"}, {"regex": "(?P<last>.)c"}, {"prompt": "a"}, {"regex": "."})
    found = [match.first(plan.turns, match.PromptRequest(prompt, "pi")) for prompt in ("abc", "ab", "x", "")]
    assert [(entry and entry["index"], groups) for entry, groups in found] == [
        (1, {"0": "bc", "1": "b", "last": "b"}),
        (2, {}),
        (3, {"0": "x"}),
        (None, {}),
    ]


@pytest.mark.parametrize(
    ("pattern", "prompt"), [("(a+)+$", "a" * 100 + "!"), ("e.*FIXME", "FIXME" + "e" * 500_000)], ids=["nested", "long"]
)
def test_a_slow_search_times_out_and_a_miss_is_still_explained(monkeypatch, pattern, prompt):
    monkeypatch.setattr(timelimit, "SECONDS", 1)
    plan, request = plan_of({"regex": "^x?$"}, {"regex": pattern}), match.PromptRequest(prompt, "pi")
    with pytest.raises(match.PatternTimeout) as raised:
        match.first(plan.turns, request)
    assert raised.value.entry["index"] == 1
    assert miss.nearest(plan, request)["keys"] == ["regex"]
