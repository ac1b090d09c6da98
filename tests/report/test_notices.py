"""What is not emulated is said by every command and by pytest, and fails a run only under `--exact`."""

import json
import subprocess

import pytest

from emulators import emulate
from emulators.dialects import spec, surface
from emulators.registry import CLIS
from emulators.testing import VerificationError
from tests import wire
from tests.testing.conftest import suite  # noqa: F401

OTHER_RELEASE = {"clis": {cli: {"version": "0.0.1"} for cli in wire.CLIS}, "default": {"reply": "hi"}}
NOTICE = f"not emulated on pi: version 0.0.1 (it behaves as {spec('pi').version}), in clis.pi.version"


@pytest.fixture
def command(tmp_path):
    (tmp_path / "script.json").write_text(json.dumps(OTHER_RELEASE))

    def command(*words, status=0):
        done = subprocess.run(["agentemu", *words], cwd=tmp_path, input="", capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return command


def test_the_commands(command, tmp_path):
    twice = ["--state", "state", "-s", "script.json", "--", "sh", "-c", "pi -p go 2>&1; pi -p go 2>&1"]
    done = command("run", "--strict", *twice)
    assert (done.stdout, done.stderr) == ("hi\nhi\n", f"agentemu: {NOTICE}\n")
    assert command("run", "--exact", *twice, status=1).stderr == f"agentemu: {NOTICE}\n"
    assert command("verify", "--state", "state", "--snapshot", "snap", "--update").stderr == f"agentemu: {NOTICE}\n"
    assert "emulated" not in (tmp_path / "snap").read_text()
    (problem,) = json.loads(command("verify", "--state", "state", "--exact", "--json", status=1).stdout)["problems"]
    assert (problem["kind"], problem["where"]) == ("unemulated", "clis.pi.version")
    assert "not emulated: version 0.0.1" in command("log", "--state", "state").stdout


@pytest.mark.parametrize("cli", CLIS)
def test_a_plain_turn_on_the_emulated_release_has_no_notice(cli, tmp_path):
    with emulate({"clis": {cli: {"version": spec(cli).version}}, "default": {"reply": "hi"}}) as agentemu:
        assert wire.one_shot(cli, cwd=tmp_path).returncode == 0
    assert agentemu.unemulated == []


@pytest.mark.parametrize("cli", wire.CLIS)
def test_another_release_is_a_problem_when_exact(cli, tmp_path):
    with pytest.raises(VerificationError, match=r"unemulated: .*version 0"), emulate(OTHER_RELEASE, exact=True):
        wire.one_shot(cli, cwd=tmp_path)


def test_pytest(suite):  # noqa: F811
    source = f"""
        def test_one(agentemu):
            agentemu.script({OTHER_RELEASE})
            assert pi("go") == "hi"

        def test_expected(agentemu):
            agentemu.expect("unemulated")
            test_one(agentemu)
    """
    assert f"test_one and 1 more: {NOTICE}" in suite(source, "-W", "error")
    output = suite(source, "--exact", status=1)
    assert f"unemulated: {NOTICE}" in output and "2 passed, 1 error" in output


@pytest.mark.parametrize("cli", CLIS)
def test_capabilities_lists_each_name_in_one_class(command, cli):
    kinds = json.loads(command("capabilities", cli, "--json").stdout)[cli]["surface"]
    shown = command("capabilities", cli).stdout
    names = [name for classes in kinds.values() for names in classes.values() for name in names]
    assert names and set(names) <= set(shown.split())
    assert len(kinds) == len(surface(cli))
