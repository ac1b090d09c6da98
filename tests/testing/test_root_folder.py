"""What a scripted step changes in pytest's root folder is put back."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import pytest

from emulators.harness.harness import Harness
from emulators.registry import CLIS
from tests import clients

HELPERS = f"""
sys.path.append({str(clients.ROOT)!r})
from pathlib import Path
from tests.wire import one_shot

def write(path, content="new"):
    return {{"write": {{"path": str(path), "content": content}}}}

def play(agentemu, cli, *steps, **options):
    agentemu.script({{"turns": [{{"steps": list(steps)}}]}})
    return one_shot(cli, **options)
"""


@pytest.fixture
def run(suite, tmp_path):
    """Runs a suite beside README.md and tool.sh, and checks that both are as they were."""
    (tmp_path / "README.md").write_bytes(b"mine\r\n")
    (tmp_path / "tool.sh").write_text("echo old\n")
    (tmp_path / "tool.sh").chmod(0o751)

    def run(source, *options, **how):
        output = suite(HELPERS + dedent(source), *options, **how)
        assert (tmp_path / "README.md").read_bytes() == b"mine\r\n"
        assert (tmp_path / "tool.sh").read_text() == "echo old\n"
        assert (tmp_path / "tool.sh").stat().st_mode & 0o777 == 0o751
        return output

    return run


WRITE_AND_EDIT = """
    def test_it(agentemu, {fixture}):
        edit = {{"edit": {{"path": "tool.sh", "old": "echo old", "new": "echo new"}}}}
        play(agentemu, {fixture}, {{"read": "README.md"}}, write("README.md"), {{"read": "tool.sh"}}, edit)
        assert "new" in Path("README.md").read_text() and "new" in Path("tool.sh").read_text()
"""


def test_on_every_cli_with_a_note_that_is_no_warning(run, tmp_path):
    output = run(WRITE_AND_EDIT.format(fixture="agentemu_every_cli"), "-W", "error")
    assert f"test_it[claude] and {len(CLIS) - 1} more: put back {tmp_path}/README.md" in output
    assert "$PWD" not in output


def test_on_the_real_clis(run):
    env = os.environ | {"PATH": clients.real_path(), "IS_SANDBOX": "1"}
    source = WRITE_AND_EDIT.format(fixture="agentemu_cli")
    assert "put back" in run(source, "--real", "-k", "pi or claude", env=env)


def test_a_stale_pwd_is_named(run, tmp_path):
    source = """
        def test_it(agentemu, tmp_path):
            play(agentemu, "opencode", write("README.md"), cwd=tmp_path)
            assert Path("README.md").read_text() == "new"
    """
    assert "$PWD is stale" in run(source, env=os.environ | {"PWD": str(tmp_path)})


def test_a_patchs_moves_and_deletions_and_links(run, tmp_path):
    (tmp_path / "link").symlink_to("README.md")
    (tmp_path / "other").write_text("other")
    source = r"""
        def test_it(agentemu):
            patch = "*** Begin Patch\n*** Delete File: link\n*** Update File: tool.sh\n*** Move to: other\n"
            patch += "@@\n-echo old\n+echo new\n*** End Patch"
            play(agentemu, "codex", write("link"), {"tool": {"name": "apply_patch", "input": {"input": patch}}})
            assert not os.path.lexists("link") and not os.path.exists("tool.sh")
            assert (Path("other").read_text(), Path("README.md").read_text()) == ("echo new\n", "new\n")
    """
    run(source)
    assert (os.readlink(tmp_path / "link"), (tmp_path / "other").read_text()) == ("README.md", "other")


def test_after_a_failure_a_kill_a_command_and_an_inner_run(run):
    source = """
        def test_fails(agentemu):
            play(agentemu, "pi", write("README.md"), {"shell": "kill -9 $PPID"})
            assert False

        def test_a_command_came_first(agentemu):
            play(agentemu, "pi", {"shell": "touch README.md new"}, write("README.md"))

        def test_inner_run(agentemu, tmp_path):
            (tmp_path / "s.yaml").write_text("turns: [{steps: [{write: {path: README.md, content: new}}]}]")
            subprocess.run(["agentemu", "run", "-s", tmp_path / "s.yaml", "--", "pi", "-p", "hi"], input=b"")
    """
    assert "and 2 more: put back" in run(source, status=1)


def test_what_is_the_tests_own_is_left_alone(run, tmp_path):
    (tmp_path / "kept").write_text("old")
    source = """
        import shutil

        @pytest.fixture
        def made():
            shutil.copy2("README.md", "made")

        def test_first(tmp_path_factory):
            (tmp_path_factory.getbasetemp() / "shared").write_text("old")

        def test_opts_out(agentemu):
            agentemu.keep_edits()
            play(agentemu, "pi", write("kept"))

        def test_own(made, agentemu):
            play(agentemu, "pi", write("made"), write("tmp/shared"), write("created", "first"), write("created"))

        def test_restores_by_itself(agentemu):
            Path("tool.sh").write_text("changed by the test")
            play(agentemu, "pi", write("tool.sh"))
            Path("tool.sh").write_text("echo old\\n")
    """
    assert "put back" not in run(source)
    assert {(tmp_path / name).read_text() for name in ("made", "tmp/shared", "created", "kept")} == {"new"}


def test_a_file_that_cannot_be_put_back_is_saved(run, tmp_path):
    (tmp_path / "file").write_text("old")
    source = """
        def test_it(agentemu):
            play(agentemu, "pi", write("file"), {"shell": "rm file; mkdir file"})
    """
    assert Path(re.search(r"could not put back .* old content is in (\S+)\. ", run(source))[1]).read_text() == "old"


def test_workers_that_change_one_file_at_once(run):
    source = """
        def test_first(agentemu):
            play(agentemu, "pi", write("README.md", "first"), write("first"), {"wait": {"file": "second"}})

        def test_second(agentemu):
            agentemu.wait_for(Path("first").exists)
            play(agentemu, "pi", write("README.md", "second"), write("second"), {"sleep": 1})
            assert Path("README.md").read_text() == "second"
    """
    assert "and 1 more: put back" in run(source, "-n", "2")


def test_after_pytest_is_killed_only_what_nobody_has_changed_since(tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).write_text("old")
    test = "def test_it(agentemu):\n play(agentemu, 'pi', write('a'), write('b'))\n"
    test += " Path('b').write_text('later')\n os.kill(os.getpid(), 9)"
    (tmp_path / "test_it.py").write_text(f"import os, sys{HELPERS}{test}")
    time.sleep(0.05)
    assert subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True).returncode == -9
    with Harness():
        assert [(tmp_path / name).read_text() for name in ("a", "b")] == ["old", "later"]
