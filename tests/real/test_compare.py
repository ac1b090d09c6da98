"""`run --compare` and `pytest --compare`."""

import os
import subprocess
from pathlib import Path

import pytest

from emulators.report.comparison import UNKNOWN, RunSummary, differences, listing
from tests.testing.conftest import suite  # noqa: F401

pytestmark = pytest.mark.usefixtures("real_clis")
STEPS = [{"write": {"path": "old.txt", "content": "new"}}, {"shell": "touch made.txt"}, {"say": "Done."}]
#: Only the real CLI is given a key, so this guard stands for any difference between the two.
GUARD = """claude -p go --permission-mode acceptEdits ${ANTHROPIC_API_KEY:+--disallowedTools "Bash(touch *)"}"""


def compare(*words, status, input=""):
    done = subprocess.run(["agentemu", "run", "--compare", *words], input=input, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def test_two_runs_that_agree_get_the_same_input_and_leave_the_folder_as_it_was(work, script):
    Path("target.txt").write_text("old")
    Path("old.txt").symlink_to(work / "target.txt")
    os.mkfifo("pipe")
    before = listing(str(work))
    played = script({"turns": [{"when": {"prompt": "from stdin"}, "steps": STEPS}]})
    done = compare("-s", played, "--", "sh", "-c", f"pi -p && touch {work}/too", status=0, input="from stdin")
    assert done.stdout == "Done.\nDone.\n" and "agree: exit status 0" in done.stderr
    assert listing(str(work)) == before and Path("target.txt").read_text() == "old"


def test_a_verdict_a_file_and_a_status_that_differ(script):
    done = compare(
        "-s", script({"default": {"steps": STEPS}}), "--", "sh", "-c", f"{GUARD}; test -e made.txt", status=1
    )
    report = " ".join(done.stderr.split())
    assert "- exit status 1 + exit status 0" in report
    assert "Bash: touch made.txt - verdict refused + verdict allowed" in report
    assert "the file made.txt: made or changed only on the emulators" in report and "file old.txt" not in report


def test_a_command_that_fails_on_both_keeps_its_status():
    Path("../driver.sh").write_text("exit 3")
    compare("--", "sh", "../driver.sh", status=3)


def test_a_commit_in_a_copy_of_a_linked_work_tree_stays_there(work, monkeypatch):
    commit = "git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m"
    subprocess.run(f"{commit} first && git worktree add -q ../tree && mkdir ../tree/sub", shell=True, check=True)
    monkeypatch.chdir(work.parent / "tree/sub")
    assert compare("--", "sh", "-c", f"{commit} second; git rev-parse --show-prefix", status=0).stdout == "sub/\n" * 2
    assert subprocess.check_output(["git", "log", "--all", "--format=%s"]) == b"first\n"


def test_what_cannot_be_compared_is_refused(work, script, monkeypatch):
    absolute = script({"default": {"steps": [{"write": {"path": f"{work}/a", "content": "x"}}]}})
    assert "use relative paths" in compare("-s", absolute, "--", "pi", "-p", "go", status=1).stderr
    assert "cannot play" in compare("-s", script({"default": {"steps": [{"exit": 3}]}}), "--", "true", status=1).stderr
    monkeypatch.setenv("PATH", os.pathsep.join(one for one in os.get_exec_path() if not os.path.exists(f"{one}/pi")))
    assert "the real pi is not on PATH" in compare("--", "pi", "-p", "go", status=1).stderr


def test_a_verdict_that_the_real_cli_never_told_its_model_is_no_difference():
    sides = [RunSummary("", ["tool", verdict], {}, set()) for verdict in ("refused", UNKNOWN, "allowed")]
    assert (bool(differences(sides[0], sides[1])), bool(differences(sides[0], sides[2]))) == (False, True)


def test_pytest_compare(suite):  # noqa: F811
    source = f"""
        @pytest.fixture(scope="module")
        def once():
            assert not os.path.exists("set-up") and not open("set-up", "w").close()

        def test_agrees(agentemu, tmp_path, once):
            agentemu.script({{"default": {{"steps": {STEPS}}}}})
            subprocess.run(["claude", "-p", "go", "--permission-mode", "acceptEdits"], input="", cwd=tmp_path)

        def test_differs(agentemu, tmp_path, once):
            agentemu.script({{"default": {{"steps": {STEPS}}}}})
            subprocess.run({GUARD!r}, shell=True, input="", cwd=tmp_path)

        def test_unplayable(agentemu):
            agentemu.script({{"default": {{"steps": [{{"exit": 3}}]}}}})
    """
    output = " ".join(suite(source, "--compare", status=1).split())
    assert "1 failed, 2 passed" in output and "FAILED test_theirs.py::test_differs" in output
    assert (
        "- verdict refused + verdict allowed" in output and "made.txt: made or changed only on the emulators" in output
    )
    assert "test_unplayable: not compared with the real CLIs: the real CLIs cannot play" in output


def test_the_wire_of_a_real_cli():
    command = "agentemu run --real --wire --state ../state -- pi -p && agentemu log --state ../state --wire"
    output = subprocess.check_output(command, shell=True, input="hello", text=True)
    assert "  to cli     hello\n" in output and "  to client  ok\n" in output


def test_what_only_a_real_cli_writes_into_its_own_config_is_no_difference():
    def differs(emulated, real):
        return bool(differences(*(RunSummary("", [], changed, {"opencode"}) for changed in (emulated, real))))

    assert not differs({}, {"opencode.json": "with $schema"})
    assert differs({"opencode.json": "written"}, {}) and differs({}, {"other.json": ""})


def test_a_call_that_is_interrupted_before_its_verdict_is_no_difference():
    emulated, undecided, decided = (
        RunSummary("", ["user", *call, "later"], {}, set()) for call in ([], ["tool", UNKNOWN], ["tool", "allowed"])
    )
    assert not differences(emulated, undecided)
    assert differences(emulated, decided)
