"""docs/script.md: its examples play, and its tables are whole."""

import re

import pytest

from emulators.engine import shell_values
from emulators.runtime import timelimit
from emulators.script import builder, compiler, document, lint, patterns, readers, schema, source, steps
from tests import clients, wire

PAGE = (clients.ROOT / "docs/script.md").read_text()
SCRIPTS = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
[REPLIES] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
#: For each example: the CLI, a prompt, and what the agent then says.
PLAYS = [
    ("pi", "add from_roman", ["Added from_roman."]),
    ("pi", "pi has no guard", ["Done."]),
    ("pi", "look for needle", ["Found:\n./hay:1\n"]),
    ("codex", "hello", []),
    ("pi", "hello", ["ok"]),
    ("pi", "go", ["Did turn 1 on pi."]),
    ("pi", 'Answer in this JSON Schema:\n{"type": "object", "properties": {}}', ['{"good":false}']),
]


@pytest.mark.parametrize(("script", "play"), list(zip(SCRIPTS, PLAYS, strict=True)), ids=range(len(PLAYS)))
def test_an_example(agentemu, tmp_path, script, play):
    path, work = tmp_path / "script.yaml", tmp_path / "work"
    path.write_text(script)
    (tmp_path / "replies.py").write_text(REPLIES)
    work.mkdir()
    (work / "hay").write_text("a needle\n")
    assert lint.warnings(compiler.load(str(path))[0], str(path), {}) == []
    agentemu.script(path)
    agentemu.allow("unused")
    if "expect:" in script:
        agentemu.expect("expectation")
    cli, prompt, said = play
    done = wire.one_shot(cli, prompt, cwd=work)
    assert (wire.said(wire.frames(done.stdout)), done.returncode) == (said, 0 if said else -9)


def test_every_key_and_step_is_there():
    models = (
        schema.ScriptSection,
        schema.EntrySection,
        schema.WhenSection,
        schema.UsageSection,
        schema.CliSection,
        schema.CommandSection,
    )
    names = [*steps.STEPS, *steps.BESIDE, *(name for model in models for name in model.names())]
    assert [name for name in names if not re.search(f"`{name}[`:]", PAGE)] == []


def test_the_limits_are_the_stated_ones():
    assert re.findall(r"\d[\d,]*\b", PAGE.partition("| limit |")[2]) == [
        f"{limit:,}"
        for limit in (
            source.MAX_SCRIPT_BYTES >> 20,
            readers.MAX_LINES,
            document.MAX_DEPTH,
            document.MAX_VALUES,
            document.MAX_TEXT >> 20,
            builder.MAX_REPEATED >> 20,
            patterns.MAX_PATTERN,
            timelimit.SECONDS,
        )
    ]


def test_the_programs_that_take_any_value_are_the_stated_ones():
    listed = " ".join(re.findall(r"^\| `(.*)` \| any argument", PAGE, re.MULTILINE))
    assert [*listed.split(), ":"] == shell_values.DATA_PROGRAMS.split("|")
