"""From a script to its plan, or to an error that names the line and the cause."""

import json
import subprocess
import sys

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from emulators import files
from emulators.errors import ScriptError
from emulators.script import schema
from emulators.script.compiler import compile_value
from emulators.script.plan import TOOL_STEPS
from emulators.script.steps import BESIDE, STEPS

SAY = [{"do": "say", "text": "x"}]
COMPILED = {
    "skill: tidy": {"do": "skill", "name": "tidy"},
    "compact: so far": {"do": "compact", "text": "so far"},
    "plan: [{text: a}]": {"do": "plan", "items": [{"text": "a", "status": "pending"}]},
    "parallel: [{read: a}]": {"do": "parallel", "steps": [{"do": "read", "path": "a", "line": 4}]},
    "shell: a, background: true": {"do": "shell", "command": "a", "background": True},
    "shell: a, background: false": {"do": "shell", "command": "a"},
    "subagent: {type: a, task: b}": {"do": "subagent", "name": "a", "type": "a", "task": "b", "steps": []},
    "fail: {kind: usage_limit, resets_in: 60}": {"do": "fail", "kind": "usage_limit", "resets_in": 60},
    "say: hi": {"do": "say", "text": "hi"},
    "think: {repeat: ab, times: 3}": {"do": "think", "text": {"repeat": "ab", "times": 3}},
    "say: {template: '{{{prompt}}}'}": {"do": "say", "text": {"template": ["{", "prompt", "}"]}},
    "answer: {n: 1.5, l: [true, null, no]}": {"do": "answer", "value": {"n": 1.5, "l": [True, None, "no"]}},
    "answer: null": {"do": "answer", "value": None},
    "shell: ls, output: a, if_refused: [say: x]": {"do": "shell", "command": "ls", "output": "a", "if_refused": SAY},
    "read: a, failed: true, if_failed: []": {"do": "read", "path": "a", "failed": True, "output": "", "if_failed": []},
    "write: {path: a, content: ''}": {"do": "write", "path": "a", "content": ""},
    "edit: {path: a, old: 1, new: 2}": {"do": "edit", "path": "a", "old": "1", "new": "2"},
    "tool: {name: t}": {"do": "tool", "name": "t", "input": {}},
    "tool: {name: t, server: s, input: {a: 1}}": {"do": "tool", "name": "t", "server": "s", "input": {"a": 1}},
    "ask: {question: q, options: [no]}, if_answer: {no: [say: x]}": {
        "do": "ask",
        "question": "q",
        "options": ["no"],
        "if_answer": {"no": SAY},
    },
    "subagent: {name: n, task: t, steps: [say: x]}": {"do": "subagent", "name": "n", "task": "t", "steps": SAY},
    "sleep: 0.5": {"do": "sleep", "seconds": 0.5},
    "wait: steer": {"do": "wait_steer"},
    "wait: {file: go}": {"do": "wait_file", "path": "go"},
    "fail: auth": {"do": "fail", "kind": "auth"},
    "retry: server": {"do": "retry", "kind": "server"},
    "raw: {text: a, to: stderr, newline: false}": {"do": "raw", "text": "a", "to": "stderr", "newline": False},
    "raw: {json: {a: 1}}": {"do": "raw", "text": '{"a":1}', "event": True, "to": "stdout", "newline": True},
    "raw: {base64: /w==}": {"do": "raw", "base64": "/w==", "to": "stdout", "newline": True},
    "wire: {cut: 0}": {"do": "wire", "cut": 0},
    "withhold: result": {"do": "withhold", "kind": "result"},
    "exit: 3": {"do": "exit", "status": 3},
    "exit: SIGKILL": {"do": "exit", "signal": "SIGKILL"},
    "hang: 2": {"do": "hang", "seconds": 2},
    "ignore: SIGTERM": {"do": "ignore", "signals": ["SIGTERM"]},
    "orphan: 2": {"do": "orphan", "seconds": 2},
}
WRONG_STEPS = {
    "shel: ls": "unknown step `shel`; did you mean `shell`?",
    "run: ls": "did you mean `shell`?",
    "say: a, shell: b": "`say` and `shell` are two steps",
    "output: a": "`output` goes beside a tool step",
    "say: a, output: b": "`output` goes beside a tool step only",
    "shell: a, if_answer: {}": "goes beside `ask` only",
    "shell: a, if_refuse: []": "did you mean `if_refused`?",
    "say: ": "expected text, got nothing",
    "say: [a]": "expected text, got a list",
    "say: Hello, world": "put text that has a comma in quotes",
    "say: {repeat: a}": "`repeat` and `times` go together",
    "say: {file: nowhere.txt}": "cannot read `nowhere.txt` beside the script",
    "say: {file: .}": "is not a regular file",
    "say: {template: '{promt}'}": "did you mean `prompt`?",
    "say: {template: '{1}'}": "unknown placeholder `{1}`",
    "say: {template: 'a { b'}": "write {{ and }}",
    "write: {path: a}": "needs `content`",
    'shell: "a\\0"': "NUL",
    "answer: [.nan]": "JSON has no number .nan",
    "tool: {name: t, input: [1]}": "expected a mapping",
    "fail: ratelimit": "did you mean `rate_limit`?",
    "fail: {kind: usage_limit, resets_in: soon}": "expected a number of seconds",
    "fail: {message: no}": "needs `kind`",
    "read: a, background: true": "goes beside `shell` or `subagent` only",
    "subagent: {task: a}": "needs `name` or `type`",
    "plan: [{text: a, status: done}]": "a status",
    "parallel: []": "needs a tool step",
    "parallel: [{read: a}, {say: b}]": "`say` is no tool call",
    "parallel: [{parallel: [{read: a}]}]": "`parallel` is no tool call",
    "sleep: -1": "expected a number of seconds",
    "sleep: true": "expected a number of seconds",
    "wait: 3": "`sleep: SECONDS`",
    "exit: 256": "from 0 to 255",
    "exit: KILL": "did you mean `SIGKILL`?",
    "ignore: [SIGKILL]": "no process can ignore SIGKILL",
    "wire: {chunk: 1, cut: 2}": "has both `chunk` and `cut`",
    "wire: {chunk: 0}": "from 1",
    "raw: {base64: '!'}": "not valid base64",
}


def script_with(step):
    return f"turns:\n  - steps:\n      - think: first\n      - {{{step}}}\n"


@pytest.mark.parametrize("step", COMPILED)
def test_each_step_compiles_and_fits_the_json_schema(compiled, step):
    line = {"line": 4} if COMPILED[step]["do"] in TOOL_STEPS else {}
    assert compiled(script_with(step))["turns"][0]["steps"][1] == COMPILED[step] | line
    jsonschema.validate(YAML(typ="safe").load(script_with(step)), schema.json_schema())


def test_every_step_is_tried():
    assert {step.partition(":")[0] for step in COMPILED} == set(STEPS)


@pytest.mark.parametrize("step", WRONG_STEPS)
def test_a_wrong_step(refusal, step):
    message = refusal(script_with(step))
    assert message.startswith("s.yaml:4: ")
    assert WRONG_STEPS[step] in message


@pytest.mark.parametrize(
    ("script", "line", "words"),
    [
        ("seed: 1\nturn: []", 2, "unknown key `turn`; did you mean `turns`?"),
        ("seed: 1\nreply: a", 2, "it goes in an entry of `turns`"),
        ("version: 2", 1, "version 1, not `2`"),
        ("- reply: a", 1, "expected a mapping"),
        ("turns:\n  reply: a", 1, "turns: expected a list"),
        ("turns:\n- reply: a\n- when: {turn: 1}", 3, "turns[1]: needs one of: steps, reply, call"),
        ("turns:\n- steps: []\n  reply: a", 3, "has both `steps` and `reply`"),
        ("turns:\n- reply: a\n  prompt: b", 3, "a condition goes under `when`"),
        ("turns:\n- reply: a\n  times: allways", 3, "did you mean `always`?"),
        ("turns:\n- reply: a\n  times: 0", 3, "from 1"),
        ("turns:\n- reply: a\n  when:\n    promt: b", 4, "turns[0].when: unknown key `promt`; did you mean `prompt`?"),
        ("turns:\n- reply: a\n  when:\n    prompt: #12", 4, "starts with # in quotes"),
        ("turns:\n- reply: a\n  when:\n    cli:\n    - pi\n    - claud", 6, "did you mean `claude`?"),
        ("turns:\n- reply: a\n  when:\n    turn: 1\n    regex: a(", 5, "not a valid pattern"),
        ("turns:\n- name: a\n  call: replies.py", 3, "expected FILE.py:FUNCTION"),
        ("turns:\n- name: a\n  call: replies.py:f", 3, "there is no file `replies.py`"),
        ("start:\n- steps:\n  - sleep: 1\n  - say: a", 4, "`say` cannot be in `start`"),
        ("clis:\n  pi: {}\n  codx: {}", 3, "did you mean `codex`?"),
        ("clis:\n  pi:\n    version: 1\n    names: [a]", 4, "only acp-agent takes `names`"),
        *(
            (f"clis:\n  pi:\n    names:\n    - fine\n    - {name}", 5, "is not a plain file name")
            for name in ("bin/a", "..", ".agentemu", '"a\\nb"', "é" * 128)
        ),
        ("clis:\n  pi:\n    names: Codex", 3, "already the name"),
        ("clis:\n  pi:\n    names: [agentemu]", 3, "already the name"),
        ("pace: 0", 1, "characters a second"),
    ],
)
def test_a_wrong_script(refusal, script, line, words):
    message = refusal(script)
    assert message.startswith(f"s.yaml:{line}: ")
    assert words in message


@pytest.mark.parametrize(
    "script",
    [{"turn": []}, {"turns": [{"reply": "a", "times": 0}]}, {"default": {"steps": [{"say": "a", "shell": "b"}]}}],
)
def test_the_json_schema_refuses_a_wrong_script(script):
    assert not jsonschema.Draft202012Validator(schema.json_schema()).is_valid(script)


def test_the_keys_around_the_steps(compiled):
    script = """\
        seed: 007
        pace: 40
        clis: {pi: {version: 3.10, models: m, logged_in: no}}
        start: [{when: {cli: pi}, steps: [sleep: 1]}]
        turns:
          - {reply: [1], when: {regex: a(b), schema: true, cli: pi}, times: always, name: n, optional: true}
          - {reply: x, usage: {input: 5, cost: 0.5}, after: [say: x], when: }
        default: {reply: x}
    """
    plan = compiled(script)
    assert (plan["seed"], plan["pace"], plan["digest"]) == ("007", 40, files.digest(script.encode()))
    assert plan["clis"] == {"pi": {"version": "3.10", "models": ["m"], "logged_in": False}}
    entries = [*plan["start"], *plan["turns"], plan["default"]]
    assert len({entry.pop("id") for entry in entries}) == 4
    when = {"cli": ["pi"], "schema": True, "regex": {"pattern": "a(b)", "literal": "ab", "risky": False}}
    usage = {"input": 5, "output": 0, "cache_read": 0, "cache_write": 0, "cost": 0.5}
    answer = [{"do": "answer", "value": [1]}]
    assert entries == [
        {"index": 0, "line": 4, "times": 1, "when": {"cli": ["pi"]}, "steps": [{"do": "sleep", "seconds": 1}]},
        {"index": 0, "line": 6, "times": None, "when": when, "steps": answer, "name": "n", "optional": True},
        {"index": 1, "line": 7, "times": 1, "steps": SAY, "after": SAY, "usage": usage},
        {"index": "default", "line": 8, "times": None, "steps": SAY},
    ]


def test_an_entry_is_known_by_its_content_and_its_rank_among_equals(compiled):
    def ids(*entries):
        return [entry["id"] for entry in compiled("turns:\n" + "".join(f"- {one}\n" for one in entries))["turns"]]

    first, second, other = ids("{reply: a, times: 2}", "{reply: a, times: 2}", "reply: b")
    assert len({first, second, other}) == 3
    assert ids("reply: c", "reply: b", "{times: 2, steps: [say: a]}")[1:] == [other, first]


def test_a_file_is_inlined_as_it_is(compiled, tmp_path):
    (tmp_path / "a b.txt").write_bytes(b"one\r\n{two}")
    plan = compiled("default: {steps: [say: {file: a b.txt}]}")
    assert plan["default"]["steps"] == [{"do": "say", "text": "one\r\n{two}"}]
    assert plan["files"] == {"a b.txt": files.digest(b"one\r\n{two}")}


def test_as_a_program(tmp_path):
    (tmp_path / "s.yaml").write_text("default: {reply: x}")
    command = [sys.executable, "-P", "-m", "emulators.script.compiler"]
    assert json.loads(subprocess.check_output([*command, "s.yaml"], cwd=tmp_path))["default"]["steps"] == SAY
    done = subprocess.run([*command, "gone.yaml"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "gone.yaml: cannot read the script: no such file or directory\n")


KEYS = [*STEPS, *BESIDE, "path", "content", "name", "task", "steps", "file", "repeat", "times", "template", "json"]
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.sampled_from(["steer", "{0}"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
    max_leaves=5,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.sampled_from([*STEPS, *schema.EntrySection.names(), *schema.WhenSection.names()]), ANYTHING)
def test_any_value_compiles_to_json_or_is_refused(key, value):
    entry = {"steps": [{key: value}]} if key in STEPS else {"reply": "a", key: value}
    if key in schema.WhenSection.names():
        entry = {"reply": "a", "when": {key: value}}
    try:
        _, plan = compile_value({"turns": [entry]}, folder="/nowhere", origin="here")
    except ScriptError as error:
        assert str(error).startswith("here: ")
    else:
        assert json.loads(json.dumps(plan, allow_nan=False)) == plan


@pytest.mark.parametrize(
    ("script", "start"),
    [
        ({"turns": [{"reply": "a"}, {"reply": {1}}]}, "turns[1].reply: a value of type set"),
        ({"turns": [{"reply": "a"}, {"when": {"regex": "("}, "reply": "b"}]}, "turns[1]: regex: not a valid pattern"),
        ({"default": {"call": "missing.py:f"}}, "default: call: there is no file"),
    ],
)
def test_an_error_in_a_mapping_names_its_entry(script, start):
    with pytest.raises(ScriptError) as raised:
        compile_value(script, folder=".", origin="given")
    assert str(raised.value).startswith(f"given: {start}")


def test_a_mapping_that_json_cannot_hold_is_refused():
    with pytest.raises(ScriptError, match="JSON has no number inf"):
        compile_value({"default": {"reply": float("inf")}}, folder=".", origin="given")
