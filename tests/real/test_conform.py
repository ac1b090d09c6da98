"""`agentemu conform` itself: that it sees what differs, and only that."""

import subprocess
import time

import pytest

from emulators.errors import EmulatorError
from emulators.harness.harness import Harness
from emulators.real.conform import check, diff, scenario, shapes
from emulators.real.conform.client import Recording, play

A, B, C = (f"{digit * 8}-0000-4000-8000-000000000000" for digit in "abc")
TURN = "turn: {steps: [{write: {path: a.txt, content: one}}, {say: Done.}], run: pi --mode json hello}"


def conform(*words, **options):
    return subprocess.run(["agentemu", "conform", *map(str, words)], capture_output=True, text=True, **options)


def shape(frames, *rules):
    own = [scenario.Rule.model_validate({"why": "A test.", **rule}) for rule in rules]
    one = scenario.Scenario.model_validate({"run": "true", "cli": "none", "name": "a/b"})
    return shapes.shape(Recording({"stdout 1": frames}), one, [*own, *scenario.rules("none")])


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "pi").mkdir(exist_ok=True)
        (tmp_path / "pi/own.yaml").write_text(text)
        return scenario.scenarios("pi", folder=tmp_path)[0]

    return write


@pytest.mark.parametrize(
    ("fault", "shown"),
    [
        ({"raw": {"json": {"type": "invented"}}}, '+ [\\d+] {"type":"invented"}'),
        ({"withhold": "turn_end"}, '- [\\d+] {"type":"turn_end"'),
        ({"write": {"path": "b.txt", "content": "x"}}, "file <root>/work/b.txt: only from the emulator"),
        ({"exit": 3}, ".status: real 0, emulator 3"),
    ],
)
def test_an_altered_emulator_is_caught_against_the_real_cli(fault, shown, real_clis, written, tmp_path):
    one = written(TURN)
    assert check.check(one, scenario.rules("pi"), save=tmp_path).lines == []
    one.steps.insert(0, fault)
    lines = [line.strip() for line in check.check(one, scenario.rules("pi"), against=tmp_path).lines]
    start, _, rest = shown.partition("\\d+")
    assert any(line.startswith(start) and rest in line for line in lines), lines


def test_the_command_saves_shapes_and_catches_an_altered_frame(real_clis, tmp_path):
    only = ["pi", "--only", next(one.name for one in scenario.scenarios("pi") if "--mode json" in str(one.run[0].cmd))]
    assert conform(*only, "--save", tmp_path / "shapes").returncode == 0
    (path,) = (tmp_path / "shapes").rglob("*.shape")
    assert "/tmp" not in path.read_text()
    done = conform(*only, "--against", tmp_path / "shapes")
    assert (done.returncode, "100.0% of" in done.stdout, "; 0 invented" in done.stdout) == (0, True, True)
    path.write_text(path.read_text().replace('"willRetry":false', '"retrying":false'))
    done = conform(*only, "--against", tmp_path / "shapes", "--show")
    assert done.returncode == 1
    for words in ("- .retrying: false", "+ .willRetry: false", "; 1 invented", "==== emulator"):
        assert words in done.stdout


def test_an_emulator_is_never_taken_for_the_real_cli():
    with Harness() as harness:
        agentemu = subprocess.check_output(["which", "agentemu"], text=True).strip()
        done = subprocess.run([agentemu, "conform", "pi"], env=harness.env | {"PATH": harness.bin}, capture_output=True)
    assert (done.returncode, b"there is no real pi on PATH" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("real", "emulated", "line"),
    [
        ([{"type": "a", "n": 1}], [{"type": "a", "n": 2}], ".n: real 1, emulator 2"),
        ([{"n": 1}], [{"n": True}], ".n: real 1, emulator true"),
        ([{"n": None}], [{}], "- .n: null"),
        ([{"type": "a"}, {"type": "b"}], [{"type": "b"}, {"type": "a"}], '{"type":"b"}'),
        ([{"l": [1, 2]}], [{"l": [2, 1]}], ".l[0]: real 1, emulator 2"),
        ([{"id": A}, {"of": A}], [{"id": B}, {"of": C}], "not the id that it should be"),
        ([{"id": A}, {"of": B}], [{"id": C}, {"of": C}], "not the id that it should be"),
        ([{"createdAt": 1.8e9}], [{"createdAt": 1.8e12}], 'real "<epoch s>", emulator "<epoch ms>"'),
        ([{"t": "x" * 500}], [{"t": "x" * 499 + "y"}], "<500 characters, "),
    ],
)
def test_what_differs(real, emulated, line):
    assert line in "\n".join(diff.differences(shape(real), shape(emulated)))


@pytest.mark.parametrize(
    ("real", "emulated", "rule"),
    [
        ([{"id": A, "n": 0.1 + 0.2}, {"of": A}], [{"n": 0.3, "id": B}, {"of": B}], {}),
        ([{"a": 1}, {"type": "tick"}], [{"a": 1}], {"frame": {"type": "tick"}, "compared_in": "a/c"}),
        ([{"a": {"b": 1}}], [{"a": {}}], {"field": "a.b", "compared_in": "a/c"}),
        ([{"a": [{"b": "prose"}]}], [{"a": [{"b": "ours"}]}], {"value": "a.b"}),
        (["Error: long advice"], ["Error: other"], {"text": "(?<=Error: ).*"}),
        ([{"d": {"t": "ab"}, "id": A}, {"d": {"t": "c"}, "id": B}], [{"d": {"t": "abc"}, "id": C}], {"join": "d.t"}),
        ([{"l": [1, 2]}], [{"l": [2, 1]}], {"sorted": "l"}),
        ([{"s": 1}, {"s": 1}], [{"s": 1}], {"repeated": {"s": 1}}),
        ([{"s": 1}, {"a": 1}], [{"a": 1}, {"s": 1}], {"unordered": {"s": 1}}),
        ([{"t": A}, {"t": B}, {"t": A, "n": 1}], [{"t": B}, {"t": B, "n": 1}, {"t": C}], {"apart": "t"}),
        ([{"a": "x1"}, {"b": "x1"}], [{"a": "x2"}, {"b": "x2"}], {"id": r"x\d"}),
    ],
)
def test_a_rule_hides_what_it_names_and_only_where_it_holds(real, emulated, rule):
    assert diff.differences(shape(real, rule), shape(emulated, rule)) == []
    for elsewhere in ({"stream": "stderr"}, {"only": "other"}) if rule else ():
        assert diff.differences(shape(real, rule | elsewhere), shape(emulated, rule | elsewhere))


def test_fields_are_counted():
    fields = diff.Fields()
    fields.add(shape([{"type": "a", "b": 1, "c": {"d": 1}}]), shape([{"type": "a", "b": "1", "c": {"d": 2}, "e": 1}]))
    assert (fields.share, len(fields.invented)) == (0.75, 1)


def test_a_scenario_talks_answers_and_carries_values(written):
    one = written("""
    talk:
      files: {in.json: {n: 5}}
      run:
        - cmd: [sh, -c, 'cat in.json; echo; read a; echo "$a"; read b; echo "got $b" >&2; echo "{}" | $hook --exit 2']
          answer: {when: {n: $>n}, do: {send: {twice: [$n, $n]}}}
          talk: [{expect: {twice: [5]}}, {send: seven}, {expect: 'got (?P<word>\\w+)', on: stderr}]
        - echo $word
        - {cmd: 'true', talk: [{expect: never}]}
    """)
    recording = play(one, real=False)
    assert recording.stuck == "command 3 ended without never"
    assert list(shapes.shape(recording, one, []).items()) == [
        ("stdout 1", [{"n": 5}, {"twice": [5, 5]}]),
        ("stderr 1", ["got seven"]),
        ("exit 1", [{"status": 2}]),
        ("stdout 2", ["seven"]),
        ("exit 2", [{"status": 0}]),
        ("exit 3", [{"status": 0}]),
        ("file <root>/logs/hook.jsonl", [{}]),
    ]


def test_a_wrong_scenario_is_named(written):
    with pytest.raises(EmulatorError, match=r"own\.yaml: bad\.run\.0\.talk\.0\.sleep: Extra inputs"):
        written("bad: {run: {cmd: pi, talk: [{sleep: 1}]}}")


@pytest.mark.parametrize(("period", "plays", "differs"), [(2, 2, False), (9, 8, True)])
def test_a_real_cli_that_differs_is_played_again(period, plays, differs, real_clis, written, tmp_path):
    """What the command writes counts the plays, so it comes round to the emulator's after `period` more."""
    command = f"echo >> {tmp_path}/plays; echo $(($(wc -l < {tmp_path}/plays) % {period})) > count"
    verdict = check.check(written(f"turn: {{steps: [{{shell: '{command}'}}], run: pi -p hello}}"), scenario.rules("pi"))
    assert (verdict.plays, bool(verdict.lines)) == (plays, differs)


def test_a_rule_cannot_drop_a_frame_without_accounting_for_it():
    with pytest.raises(ValueError, match="needs `missing` or `compared_in`"):
        scenario.Rule(why="A test.", frame={"type": "tick"})


@pytest.mark.parametrize("rule", [{"value": "text"}, {"text": "(?<=Report: ).*"}])
def test_no_rule_hides_the_scripts_own_text(rule):
    one = scenario.Scenario(run="true", steps=[{"say": "all found"}])
    rules = [scenario.Rule(why="A test.", **rule)]
    right, reworded, wrong = (
        shapes.shape(Recording({"stdout 1": [{"text": f"Report: {text}"}]}), one, rules)
        for text in ("all found, it says", "it says all found", "WRONG")
    )
    assert right == reworded != wrong


def test_a_masked_value_keeps_its_structure():
    assert shape([{"names": ["a"]}], {"value": "names"}) != shape([{"names": []}], {"value": "names"})


@pytest.mark.parametrize("key", ["some", "last"])
def test_a_frame_at_no_fixed_place_must_still_come(key):
    rule, tick, other = {key: {"type": "tick"}}, {"type": "tick"}, {"a": 1}
    assert shape([tick, other, tick], rule) == shape([other, tick], rule) != shape([other], rule)


def test_what_is_not_emulated_counts_as_missing():
    one = scenario.Scenario(run="true")
    rules = [scenario.Rule(why="No extras.", field="extra", missing=True)]
    real = check.real_shape(Recording({"stdout 1": [{"a": 1, "extra": "prose"}]}), one, rules)
    emulated, fields = {"stdout 1": [{"a": 1}]}, diff.Fields()
    fields.add(real, emulated)
    assert diff.differences(real, emulated) == []
    assert (fields.share, fields.gaps) == (0.5, {"No extras."})
    assert "prose" not in str(real)


def test_an_expect_times_out_on_a_stream_that_never_rests(monkeypatch):
    monkeypatch.setattr("emulators.real.conform.client.TIMEOUT_SECONDS", 0.5)
    run = {"cmd": "sh -c 'while sleep 0.1; do echo beat; done'", "talk": {"expect": "never"}}
    assert "never gave never" in play(scenario.Scenario(cli="pi", git=False, run=run), real=False).stuck


def test_an_expect_times_out_when_frames_come_faster_than_they_are_matched(monkeypatch):
    monkeypatch.setattr("emulators.real.conform.client.TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr("emulators.real.conform.patterns.match", lambda *_: time.sleep(0.05))
    run = {"cmd": "sh -c 'for n in $(seq 1000); do echo beat; sleep 0.02; done'", "talk": {"expect": "never"}}
    assert "never gave never" in play(scenario.Scenario(cli="pi", git=False, run=run), real=False).stuck
