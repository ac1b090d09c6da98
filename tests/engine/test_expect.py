"""`expect`, and the warning for a failure that the script does not handle."""

import subprocess

import pytest

from tests import wire

ABSENT = {"edit": {"path": "a.txt", "old": "absent", "new": "x"}}


def test_expectations_and_warnings(agentemu, agentemu_every_cli):
    agentemu.workspace({"a.txt": "one"}, git=False)
    steps = [
        {"read": "a.txt", "expect": "ok"},
        {"shell": "exit 3", "expect": "failed"},
        {"shell": "never", "failed": True},
        ABSENT,
        {"shell": "pytset -q", "expect": "ok"},
        {"shell": "true", "expect": "refused"},
        {"shell": "false", "if_failed": [{"say": "handled"}]},
    ]
    agentemu.script({"turns": [{"steps": steps}]})
    agentemu.expect("expectation")
    wire.one_shot(agentemu_every_cli)
    assert [(one.details["expected"], one.details["got"]) for one in agentemu.problems] == [
        ("ok", "failed"),
        ("refused", "ok"),
    ]
    assert "`shell: pytset -q` failed, but the script has `expect: ok`" in agentemu.problems[0].message
    (warning,) = agentemu.warnings
    assert "`edit: a.txt` failed, and has no `expect` or `if_failed`" in warning


def test_a_generator_handles_its_own_outcomes_and_a_step_that_cannot_be_taken_is_refused(agentemu, tmp_path):
    def reply(request):
        yield {"shell": "false"}
        yield {"ask": {"question": "Which?"}, "expect": "ok"}

    agentemu.script({"turns": [{"call": reply}]})
    agentemu.expect("expectation")
    wire.one_shot("pi", cwd=tmp_path)
    assert agentemu.warnings == [] and agentemu.problems[0].details["got"] == "refused"


@pytest.mark.parametrize(("beside", "status", "said"), [(", expect: ok", 1, ""), ("", 0, "warning: ")])
def test_run_and_verify_name_the_line(tmp_path, beside, status, said):
    (tmp_path / "s.yaml").write_text(f"default:\n  steps:\n    - say: hi\n    - {{shell: touch x{beside}}}\n")
    for words in ("run --state state -s s.yaml -- claude -p go --permission-mode dontAsk", "verify --state state"):
        done = subprocess.run(["agentemu", *words.split()], cwd=tmp_path, input="", capture_output=True, text=True)
        assert done.returncode == status
        assert f"{said}{tmp_path}/s.yaml:4: `shell: touch x` was refused" in done.stdout + done.stderr


def test_a_cost_that_the_client_never_sees_is_a_warning(agentemu, agentemu_cli, tmp_path):
    agentemu.script({"turns": [{"reply": "hi", "usage": {"cost": 1234.5}}]})
    shown = b"1234.5" in wire.one_shot(agentemu_cli, cwd=tmp_path).stdout
    assert ["usage.cost" in warning for warning in agentemu.warnings] == ([] if shown else [True])


def test_an_expectation_that_the_turn_never_came_to_is_a_warning(agentemu):
    agentemu.workspace({"opencode.json": '{"permission": {"bash": "ask"}}'})
    agentemu.script({"turns": [{"steps": [{"shell": name, "expect": "refused"} for name in ("true", "false")]}]})
    subprocess.run(["opencode", "run", "go"], input=b"")
    assert [call.allowed for call in agentemu.tools] == [False]
    assert agentemu.warnings == ["turns[0]: the turn ended before this `expect` was checked (on opencode)"]
