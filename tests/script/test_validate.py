"""`agentemu validate` and `agentemu schema`."""

import json
from pathlib import Path

import jsonschema
import pytest
from click.testing import CliRunner

from emulators.cli import main
from emulators.script import source


@pytest.fixture
def validate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def validate(script, *arguments):
        Path("s.yaml").write_text(script)
        return CliRunner().invoke(main, ["validate", *arguments, "s.yaml"], catch_exceptions=False)

    return validate


@pytest.mark.parametrize(
    ("script", "line", "words"),
    [
        ("turns:\n- {reply: a, times: always}\n- reply: b", 3, "turns[1] can never be reached: turns[0] (line 2)"),
        (
            "turns:\n- {when: {prompt: fix, model: g*, cli: [pi, codex]}, reply: a, times: always}\n"
            "- {when: {prompt: fix it, model: gpt, cli: pi, turn: 2}, reply: b}",
            3,
            "can never be reached",
        ),
        ("turns: [{reply: a, times: always}]\ndefault: {reply: b}", 2, "`default` can never be reached"),
        ("default:\n  reply: a\n  when: {turn: 1}", 3, "its `when` is ignored"),
        ("default:\n  steps:\n  - fail: auth\n  - say: a", 4, "never played"),
        ("default:\n  steps:\n  - ask: {question: q, options: [tabs]}\n    if_answer: {tab: []}", 4, "`tabs`?"),
        ("default:\n  reply: {template: '{prompt}'}", 2, "use a `say` step"),
        ("default:\n  call: replies.py:reveiw", 2, "did you mean `review`?"),
        ("default:\n  reply: {notes: good, but slow}", 2, "`but slow` is read as a key with no value"),
        ("default:\n  steps:\n  - answer: [{a: 1},\n     {total: 1,000}]", 4, "`000` is read as a key"),
        ("default:\n  reply: Fixed issue #42 today", 2, "a comment starts at `#42`"),
        ("default:\n  steps:\n  - shell: git commit\n      -m fix\t#x", 4, "a comment starts at `#x`"),
        ("default:\n  reply:\n    color: #fff", 3, "a comment starts at `#fff`"),
        ('turns:\n- reply: a\n  when: {regex: "\\bfoo\\b"}', 3, "has a control character"),
        ('default:\n  steps: [shell: "grep \\bfoo a"]', 2, "has a control character"),
        ("default:\n  reply: “It’s done”", 2, "the curly quotes are part of"),
        ("turns:\n- reply: a\n  when: {prompt: ‘fix’}", 3, "the curly quotes are part of"),
        ("default:\n  reply: {“good”: true}", 2, "the curly quotes are part of"),
        ("default:\n  steps: [shell: git commit -m “a b”]", 2, "has curly quotes"),
        ("turns:", 1, "every prompt is a miss"),
    ],
)
def test_a_warning_fails_only_with_strict(validate, script, line, words):
    Path("replies.py").write_text("raise SystemExit('must not run')\ndef review(request): ...")
    result = validate(script)
    assert result.exit_code == 0
    assert f"s.yaml:{line}: warning: " in result.output
    assert words in result.output
    assert validate(script, "--strict").exit_code == 1


@pytest.mark.parametrize(
    "script",
    [
        "turns: [reply: a, reply: a]",
        "default: #note\n  reply: {a: 'b, c', d: , e: null, f: C#} # note",
        "turns:\n- reply: 'issue #42' #note\n  times: 2 #twice\n- reply: |\n    a #1\n  #note",
        "turns:\n- reply: '“a”'\n- reply: “a” or “b”\n- steps: [shell: 'echo \"a “b”\"']",
        r"""turns: [{when: {regex: '\bfoo'}, reply: a}, {when: {regex: "a\n\tb\\b\e"}, reply: b}]""",
        "turns: [{when: {prompt: fix it}, reply: a, times: always}, {when: {prompt: fix}, reply: b}]",
        "turns: [{when: {cli: pi}, reply: a, times: always}, reply: b]\ndefault: {reply: c}",
        "default: {steps: [wait: steer, say: nobody could steer]}",
    ],
)
def test_a_sound_script_has_no_warning(validate, script):
    result = validate(script, "--strict")
    assert (result.exit_code, result.output) == (0, "s.yaml: ok\n")


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("s.json", '{"turns": [{"reply": "a",\n"when": {"regex": "\\bfoo"}}]}'),
        ("s.toml", '[[turns]]\nwhen.regex = "\\foo"\nreply = "a"'),
    ],
)
def test_a_control_character_in_a_regex_in_other_formats(validate, name, script):
    Path(name).write_text(script)
    assert f"{name}:2: warning: regex: " in validate("default: {reply: a}", name).output


def test_steps_that_a_cli_cannot_take(validate):
    script = """turns:
    - steps: [{shell: x, if_failed: [ask: {question: q}]}]
    - {when: {cli: claude}, steps: [ask: {question: q}]}"""
    assert validate(script, "--strict", "--cli", "claude").exit_code == 0
    assert validate(script, "--cli", "pi").output.splitlines() == [
        "s.yaml:2: warning: pi has no way to take `ask`; the step will count as refused",
        "s.yaml: 1 warning",
    ]


def test_every_script_is_checked_though_one_is_wrong(validate):
    result = validate("default: {reply: a}", "gone.yaml")
    assert result.exit_code == 1
    assert result.output.splitlines() == ["gone.yaml: cannot read the script: no such file or directory", "s.yaml: ok"]


def test_a_validated_script_needs_no_compiler(validate, tmp_path):
    validate("default: {reply: a}")
    assert source.PlanSource("s.yaml", str(tmp_path / "state"), python="/nowhere/python").current().default


def test_the_schema_is_one():
    schema = json.loads(CliRunner().invoke(main, ["schema"]).output)
    jsonschema.Draft202012Validator.check_schema(schema)
    assert list(schema["properties"]) == [
        "version",
        "turns",
        "default",
        "start",
        "commands",
        "clis",
        "seed",
        "pace",
        "trusted",
    ]
    assert schema["$defs"]["WhenSection"]["properties"]["prompt"]["description"].startswith("The prompt contains")
