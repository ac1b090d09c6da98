"""The `when` keys about the process, and what is said of an entry that did not answer."""

import os
import subprocess

import pytest

from tests import wire

RESUME = {"claude": ["-c"], "codex": ["resume", "--last"], "pi": ["-c"], "opencode": ["-c"]}
RESUME["qwen"] = RESUME["grok"] = ["-c"]
RESUME["copilot"] = ["--continue"]


def test_argv_env_resumed_not_and_a_list(agentemu, agentemu_cli):
    agentemu.workspace(git=False)
    whens = [
        {"argv": "--no-such-flag"},
        {"env": {"ROLE": "rev*", "UNSET": "*"}},
        {"prompt": ["hel", "absent"]},
        {"not": {"regex": "^h"}},
        {"resumed": True},
        {"env": {"ROLE": "rev*"}, "argv": " ".join(wire.ONE_SHOT[agentemu_cli][:2]), "prompt": ["lo", "hel"]}
        | {"resumed": False, "not": {"prompt": "hello", "turn": 2}},
    ]
    agentemu.script({"turns": [{"when": when, "reply": f"{at}", "optional": True} for at, when in enumerate(whens)]})
    for more in ([], RESUME[agentemu_cli]):
        command = [agentemu_cli, *wire.ONE_SHOT[agentemu_cli], *more]
        subprocess.run(command, input=b"hello", env=os.environ | {"ROLE": "reviewer"}, capture_output=True, check=True)
    (session,) = agentemu.sessions
    assert (session.replies, session.read_only) == (["5", "4"], False) and session.model


@pytest.mark.parametrize(
    ("when", "why"),
    [
        ({"prompt": "Fix the parser"}, "in case and white space: at character 1, it has 'fix the\\n parser' where"),
        ({"prompt": ["Please", "the parser"]}, "in white space: at character 4, it has 'the\\n parser' where"),
        ({"prompt": "please"}, "in case: at character 1, it has 'Please' where the script has 'please'"),
        ({"prompt": "parser "}, "in white space: at character 7"),
        ({"regex": "FIX t"}, "it would match 'fix t' if case were ignored"),
        ({"not": {"prompt": "fix"}}, "when.not: prompt holds"),
        ({"env": {"UNSET": "1"}}, 'when.env: wants {"UNSET":"1"}, got {"UNSET":null}'),
    ],
)
def test_a_miss_shows_where(agentemu, when, why):
    agentemu.script({"turns": [{"when": when, "reply": "x", "optional": True}]})
    agentemu.expect("miss")
    wire.one_shot("pi", "Please fix the\n parser")
    assert why in agentemu.problems[0].message


def test_an_unused_entry_names_the_one_that_took_its_prompt(agentemu):
    turns = [{"name": "any", "reply": "1"}, {"when": {"prompt": "review"}, "reply": "2"}]
    agentemu.script({"turns": [*turns, {"when": {"prompt": "other"}, "reply": "3"}]})
    agentemu.expect("unused")
    wire.one_shot("pi", "review it")
    taken, other = agentemu.problems
    assert 'turns[0] "any" comes first, and took its prompt: review it' in taken.message
    assert "comes first" not in other.message
