"""Compiled `when`s against the plain meaning of each key."""

import re
from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulators.registry import CLIS
from emulators.script import match, miss
from emulators.script.compiler import compile_value
from emulators.script.patterns import analyse
from emulators.script.plan import Plan

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=400)
TEXTS = st.text("abAB \n", max_size=6)
GLOBS = st.sampled_from(["*", "a*", "?b", "[ab]b", "ab", "p/ab"])
PATTERNS = st.builds(
    str.__add__,
    st.sampled_from(["", "", "(?i)", "(?x)", "(?s)"]),
    st.recursive(
        st.sampled_from(["a", "b", "ab", "A", " ", ".", "[ab]", r"\w", r"\b", "^", "$"]),
        lambda inner: st.builds(
            str.format,
            st.sampled_from(["{}{}", "{}{}", "{}|{}", "({}){}", "(?i:{}){}", "(?:{})?{}", "(?:{})*{}", "(?!{}){}"]),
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
    match.Request,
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
    assert match.holds(plan.turns[0], asked) == (not failing)
    assert set(miss.nearest(plan, asked)["keys"]) == failing


@SEEDED
@given(PATTERNS, st.lists(TEXTS, min_size=10, max_size=10))
def test_the_literal_never_hides_a_match(pattern, texts):
    regex, _ = analyse(pattern)
    for text in [*texts, "ab", "AB", "Ab", "aB", ""]:
        found, expected = match.groups(regex | {"risky": False}, text), re.search(pattern, text)
        assert (found and found["0"]) == (expected and expected[0])


@pytest.mark.parametrize(
    ("pattern", "literal"),
    [(r"add (\w+) to the list", " to the list"), ("(?i)abc", ""), ("ab(?i:cdef)", "ab"), ("a|bc", ""), ("abc?", "ab")],
)
def test_the_literal(pattern, literal):
    assert analyse(pattern)[0]["literal"] == literal


@pytest.mark.parametrize(
    "pattern", ["(a+)+$", "(a|aa)*b", r"(\w+\s?)*$", "a.*b.*c", r"\s+$", r"(a*)\1b", "a?" * 30 + "a" * 30, "(a?){30}b"]
)
def test_a_pattern_that_could_backtrack_badly_is_marked(pattern):
    assert analyse(pattern)[0]["risky"]


@pytest.mark.parametrize(
    "pattern", [r"fix #(\d+)", r"add (\w+) to (\w+)", "^(yes|no)$", "review.*again", r"\d{4}-\d\d"]
)
def test_an_everyday_pattern_is_not(pattern):
    assert not analyse(pattern)[0]["risky"]


def test_a_runaway_pattern_is_given_up(monkeypatch):
    monkeypatch.setattr(match, "REGEX_SECONDS", 1)
    with pytest.raises(match.RunawayPattern):
        match.groups(analyse("(a+)+$")[0], "a" * 100 + "!")
