"""codex's rules and profiles. Each table holds what the real codex gave."""

import os
from pathlib import Path

import pytest

from emulators.dialects.codex.permissions import commands, rule_files
from emulators.dialects.codex.permissions.rules import CommandRules, strongest
from emulators.dialects.codex.permissions.sandboxing import CommandSandbox
from emulators.runtime import timelimit, waiting
from emulators.toolkit import sandbox
from tests.dialects.codex.driving import events

needs_sandbox = pytest.mark.skipif(bool(sandbox.missing()), reason=str(sandbox.missing()))
SPLIT = [
    "a b;",
    "true\na b\n",
    "a b \\\n c",
    "a b=c",
    "a b!c",
    'a ""',
    'a "b\\nc"',
    "a b &&\n true",
    'a "b!#*"',
    "time a",
]
WHOLE = [
    *("a > b", "a 2>&1", "B=1 a", "a *.b", "a ~/b", "a b~", "a {}", "a b\\ c", 'a "b\\"c"', "a $B", "a # b", "a b#c"),
    *(
        '"a" b',
        "\\a",
        "(a)",
        "a &",
        "true |& a",
        "! a",
        "a <<B\nc\nB",
        "a =b",
        "a b^c",
        "export B=1; a",
        "a &&",
        "a; if",
    ),
]
DANGEROUS = [
    *("rm a -f", "/bin/rm -rf a", "sudo rm --force a", "env -i A=1 rm -f a", '"rm" "-f" a', "A=1 rm -f $A"),
    *("echo $(rm -f a)", 'trap "rm -f a" EXIT', 'zsh -lc "rm -f a"', "f() { rm -f a; }", "case a in a) rm -f a;; esac"),
]
HARMLESS = [
    *(
        "rm -- -f",
        "rm -r a",
        "sudo -n rm -f a",
        "env -u A rm -f a",
        "xargs rm -f",
        "\\rm -f a",
        "rm -f$A a",
        "rm -\\f a",
    ),
    *('sh -ec "rm -f a"', 'sh -c "rm -f $A"', "git reset --hard", "rm -f a &&", "cat <<E\nrm -f a\nE"),
]
#: Each forbids `a b`.
PROGRAMS = [
    'prefix_rule(["a"], "forbidden", ["/bin/a b"], [["b"]], "why")\r\n\t\n',
    'x = ["a"]\nprefix_rule([f"{x[0]}"], "forbidden")',
    'def f(x: str, *rest, **kw) -> None:\n  prefix_rule([x] + list(rest), **kw)\nf("a", "b", decision="forbidden")',
    'prefix_rule([{"c": 1}.keys() + ["a"], "{}".format("B").lower()], "forbidden")',
    'for i, word in enumerate(sorted(["c", "a"])):\n  if i > 0:\n    break\n  prefix_rule([word], "forbidden")',
    'x = ["a"]\nprefix_rule(x, "forbidden")\nx.append("c")',
]
MISTAKES = [
    *('prefix_rule(\n\t["a"])', ' prefix_rule(["a"])', 'prefix_rule(["a"\n"b"])', '\ufeffprefix_rule(["a"])', "x = 1,"),
    *('prefix_rule(("a",))', "prefix_rule([])", "prefix_rule([[]])", "prefix_rule([[1]])", 'prefix_rule(["a"], None)'),
    *('prefix_rule(["a"], justification=" ")', 'prefix_rule(["a"], reason="b")', 'prefix_rule(["a"], match=["b"])'),
    *('prefix_rule(["a"], not_match=["a b"])', 'host_executable("a", ["/b"])', 'network_rule("*.a", "http", "allow")'),
    *('print("a")', 'load("a", "b")', '[c for c in "ab"]', "import os", "while False:\n  pass", "x = 1 < 2 < 3"),
    *("if False:\n  x = true", "x = [].__class__", "x = {1}", "x = None is None", 'fail("no")', "x = open"),
]


def read(text, notices=None):
    rules = CommandRules([], {})
    rule_files.read("a.rules", text, rules, lambda what, _: notices.append(what))
    return rules


def test_only_literal_words_are_split():
    assert [line for line in SPLIT + WHOLE if commands.plain(line)] == SPLIT
    assert commands.plain("""a 'b c'd "e" | f || g""") == [["a", "b cd", "e"], ["f"], ["g"]]


def test_only_forced_removal_is_dangerous():
    assert [line for line in DANGEROUS + HARMLESS if commands.is_dangerous(["bash", "-lc", line])] == DANGEROUS


@pytest.mark.parametrize("text", PROGRAMS)
def test_starlark(text):
    assert strongest(read(text).matches(["a", "b"])) == "forbidden"


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_in_a_rules_file(text):
    with pytest.raises(rule_files.BadRules):
        read(text)


@pytest.mark.parametrize("text", ['"a".elems()', '"{0.__class__}".format(len)', "[0 for i in range(1 << 40) if i < 0]"])
def test_starlark_that_cannot_be_run_gets_a_notice(text, monkeypatch):
    monkeypatch.setattr(timelimit, "SECONDS", 1 if "range" in text else timelimit.SECONDS)
    notices = []
    read(text, notices)
    assert len(notices) == 1


def test_the_journal_names_the_deciding_rule(agentemu):
    Path(".codex/rules").mkdir(parents=True)
    Path(".codex/rules/a.rules").write_text('prefix_rule(["git", ["pull", "push"]], "forbidden")')
    agentemu.script({"trusted": True, "turns": [{"steps": [{"shell": "git push -f", "expect": "refused"}]}]})
    events("go")
    [call] = [event for event in agentemu.events if event["event"] == "tool"]
    assert (call["rule"], call["rule_source"]) == ("forbidden git push", os.path.abspath(".codex/rules/a.rules"))
    assert agentemu.unemulated == []


@needs_sandbox
@pytest.mark.parametrize(
    ("mounts", "script", "notice"),
    [
        (False, "touch a", None),
        (False, "git --version", "guarding"),
        (True, "mkdir -p .co''dex && touch .co''dex/a", "keeping a command from making"),
    ],
)
def test_what_the_sandbox_leaves_open_gets_a_notice(mounts, script, notice, monkeypatch):
    if not mounts:
        monkeypatch.setattr(sandbox, "_has_mounts", lambda: False)
    cwd, notices = os.getcwd(), []
    box = CommandSandbox({"/": "read", cwd: "write", f"{cwd}/.git": "read", f"{cwd}/.codex": "read"}, network=False)
    with box.guarding(script, cwd, lambda what, _: notices.append(what)):
        box.start(["/bin/sh", "-c", script], cwd, os.environ).finish(waiting.wait, 60)
    assert [what[: len(notice)] for what in notices] == ([notice] if notice else [])
